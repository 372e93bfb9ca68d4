/* The weighted sum of one object's .gcda files, each counter by the rule of its kind. */
#ifndef GMON_GCDA_SUM_H
#define GMON_GCDA_SUM_H

#include "gmon/fraction.h"
#include "gmon/gcda/format.h"

#define GCDA_ALL_ZERO UINT32_MAX
#define GCDA_MISMATCH "one of the two is from another build, or cut short"

/* The counters of one kind in one function. */
struct gcda_group {
    enum gcda_kind kind;
    uint32_t count; /* of counters, or of sites */
    uint32_t first; /* among the sum's counters or sites; GCDA_ALL_ZERO if none are stored */
};

struct gcda_function {
    uint32_t identity, identity_size; /* bytes of `identities`; none for a placeholder */
    uint32_t first_group, group_count;
};

struct gcda_sum {
    char *first_path; /* of the first input, whose header the sum has; NULL while it is empty */
    struct gcda_header header;
    GArray *functions;      /* struct gcda_function */
    GByteArray *identities; /* the payloads of function records: an ident, then checksums */
    GArray *groups;         /* struct gcda_group */
    GArray *counters;       /* gmon_wide */
    struct gcda_sites *sites;
    GArray *summaries;
    bool stamps_differ;

    /* How the inputs were laid out. */
    bool summaries_last, omits_zeros;
    size_t end_size;
};

#define GCDA_FUNCTION(sum, i) (&g_array_index((sum)->functions, struct gcda_function, i))
#define GCDA_GROUP(sum, i) (&g_array_index((sum)->groups, struct gcda_group, i))

struct gcda_sum *gcda_sum_new(void);
void gcda_sum_free(struct gcda_sum *sum);
typedef struct gcda_sum GcdaSum; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcdaSum, gcda_sum_free)

/* Adds the file at the cursor `weight` times, and leaves the cursor after its end mark, which only
 * a file that starts at byte 0 may lack. After a failure the sum is only fit to be freed. */
bool gcda_sum_add(struct gcda_sum *sum, struct gmon_cursor *cursor, uint64_t weight,
                  GPtrArray *notices, GError **error);

/* The sum, scaled, as a file. */
GBytes *gcda_sum_write(const struct gcda_sum *sum, struct gmon_scaler *scaler);

/* The ident of a function that is no placeholder. */
uint32_t gcda_function_ident(const struct gcda_sum *sum, const struct gcda_function *function);

/* Whether a function record with this payload, which is not empty, names the function. */
bool gcda_function_is(const struct gcda_sum *sum, const struct gcda_function *function,
                      const uint8_t *identity, size_t size);

/* A function's arc counters and their number; NULL if none are stored, since all are zero. */
const gmon_wide *gcda_function_arcs(const struct gcda_sum *sum,
                                    const struct gcda_function *function, uint32_t *count);

#endif
