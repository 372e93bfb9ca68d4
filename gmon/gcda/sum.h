/* The weighted sum of one object's .gcda files, each counter by the rule of its kind. */
#ifndef GMON_GCDA_SUM_H
#define GMON_GCDA_SUM_H

#include "gmon/base/fraction.h"
#include "gmon/gcda/format.h"
#include "gmon/gcda/pool.h"

#define GCDA_MISMATCH "one of the two is from another build, or cut short"

/* The counters of one kind in one function. */
struct gcda_group {
    struct gcda_group *next;
    enum gcda_kind kind;
    uint32_t count; /* of counters, or of sites */
    union {
        gmon_wide *counters; /* NULL while all are zero */
        uint32_t first_site;
    };
};

struct gcda_function {
    struct gcda_function *next;
    struct gcda_group *groups;
    const uint8_t *identity; /* its record's payload: an ident, then checksums */
    size_t identity_size;    /* 0 for a placeholder */
};

struct gcda_sum {
    struct gcda_pool *pool;
    const char *first_path; /* of the first input, whose header the sum has; NULL while empty */
    struct gcda_header header;
    struct gcda_function *functions;
    struct gcda_sites *sites; /* NULL if there are none */
    struct gcda_summary *summaries;
    bool stamps_differ;

    /* How the inputs were laid out. */
    bool summaries_last, omits_zeros;
    size_t end_size;
};

/* The sum lives in the pool, but must be cleared before the pool is. */
struct gcda_sum *gcda_sum_new(struct gcda_pool *pool);
void gcda_sum_clear(struct gcda_sum *sum);

/* Adds the file at the cursor `weight` times, and leaves the cursor after its end mark, which only
 * a file that starts at byte 0 may lack. After a failure the sum is only fit to be cleared. */
bool gcda_sum_add(struct gcda_sum *sum, struct gmon_cursor *cursor, uint64_t weight,
                  GPtrArray *notices, GError **error);

/* The sum, scaled, as a file of `size` bytes, which the caller frees. */
uint8_t *gcda_sum_write(const struct gcda_sum *sum, struct gmon_scaler *scaler, size_t *size);

/* The ident of a function that is no placeholder. */
static inline uint32_t gcda_function_ident(const struct gcda_sum *sum,
                                           const struct gcda_function *function)
{
    return gcda_load_word(function->identity, sum->header.big_endian);
}

/* Whether a function record with this payload, which is not empty, names the function. */
static inline bool gcda_function_is(const struct gcda_function *function, const uint8_t *identity,
                                    size_t size)
{
    return size == function->identity_size && memcmp(identity, function->identity, size) == 0;
}

/* A function's arc counters; NULL if it has none that are stored. */
static inline const struct gcda_group *gcda_function_arcs(const struct gcda_function *function)
{
    const struct gcda_group *first = function->groups;
    return first && first->kind == GCDA_ARCS && first->counters ? first : NULL;
}

#endif
