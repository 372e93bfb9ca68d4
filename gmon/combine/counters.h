/* The counts of one reading of a growing profile, kept so that a later reading can be compared with
 * them or reduced by them. Rows may come in another order at each reading, so a counter is known by
 * a 64-bit hash of what it counts. */
#ifndef GMON_COMBINE_COUNTERS_H
#define GMON_COMBINE_COUNTERS_H

#include "gmon/base/row_index.h"
#include "gmon/model/profile.h"

enum gmon_counter_kind {
    GMON_COUNTER_CALLS,
    GMON_COUNTER_SAMPLES,
    GMON_COUNTER_OTHER, /* a total of a thread or of the run */
    GMON_COUNTER_KINDS,
};

/* All zero holds no reading. */
struct gmon_counters {
    GArray *all;
    struct row_index index;
    uint64_t sums[GMON_COUNTER_KINDS];
};

/* Returns the counts of `profile`. `thread_keys` has a number for each of its threads, by which the
 * thread is known in every reading. */
struct gmon_counters gmon_counters_read(const struct gmon_profile *profile,
                                        const uint64_t *thread_keys);
void gmon_counters_clear(struct gmon_counters *counters);

/* Returns by how much the counters of one kind fell from `earlier` to `later`, in all. */
uint64_t gmon_counters_decrease(const struct gmon_counters *earlier,
                                const struct gmon_counters *later, enum gmon_counter_kind kind);

/* Takes `earlier` from the counts of `profile`, none of which goes below 0, and drops the arcs and
 * bins that become empty. This uses `earlier` up, and leaves it only fit to be cleared. */
void gmon_counters_subtract(struct gmon_profile *profile, const uint64_t *thread_keys,
                            struct gmon_counters *earlier);

/* Removes the bins without samples, and the arcs that have neither calls nor a mark. */
void gmon_drop_empty_rows(struct gmon_profile *profile);

#endif
