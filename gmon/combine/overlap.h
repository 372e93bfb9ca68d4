/* How alike two sets of counters are: the sum, over pairs of counters, of the smaller one's share
 * of its own total. The sum is also kept for each file and each function. */
#ifndef GMON_OVERLAP_H
#define GMON_OVERLAP_H

#include "gmon/base/error.h"

/* Arrays of two hold the first input's value, then the second's. Shares are of 1. */
struct gmon_overlap_share {
    double common, of[2];
    bool hot[2]; /* some counter's share reaches the threshold */
};

struct gmon_overlap_function {
    uint64_t id; /* a .gcda function's ident, or an address */
    char *name;  /* may be NULL */
    struct gmon_overlap_share share;
};

struct gmon_overlap_file {
    char *path;
    bool present[2];
    struct gmon_overlap_share share;
    guint first_function, function_count;
};

struct gmon_overlap {
    double totals[2], hot_threshold;
    struct gmon_overlap_share share;
    GArray *files;     /* struct gmon_overlap_file */
    GArray *functions; /* struct gmon_overlap_function */
};

#define GMON_OVERLAP_FILE(overlap, i)                                                              \
    (&g_array_index((overlap)->files, struct gmon_overlap_file, i))
#define GMON_OVERLAP_FUNCTION(overlap, i)                                                          \
    (&g_array_index((overlap)->functions, struct gmon_overlap_function, i))

struct gmon_overlap *gmon_overlap_new(const double totals[2], double hot_threshold);
void gmon_overlap_free(struct gmon_overlap *overlap);
typedef struct gmon_overlap GmonOverlap; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GmonOverlap, gmon_overlap_free)

/* A function belongs to the file begun last, and a pair of counters to the function begun last. */
void gmon_overlap_begin_file(struct gmon_overlap *overlap, const char *path, bool in_first,
                             bool in_second);
/* Takes over `name`. */
void gmon_overlap_begin_function(struct gmon_overlap *overlap, uint64_t id, char *name);
void gmon_overlap_add(struct gmon_overlap *overlap, const double counts[2]);
/* Adds up the shares of the files and of the whole. */
void gmon_overlap_finish(struct gmon_overlap *overlap);

/* From 0 to 1. Two inputs that counted nothing are alike. */
double gmon_overlap_result(const struct gmon_overlap *overlap);

#endif
