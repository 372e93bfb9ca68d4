/* The last step of a merge: wide totals become the counts of a profile. */
#ifndef GMON_TOTALS_H
#define GMON_TOTALS_H

#include "gmon/base/fraction.h"
#include "gmon/model/profile.h"

/* The first totals are those of the run. */
enum {
    GMON_TOTAL_LOST_CALLS,
    GMON_TOTAL_LOST_SAMPLES,
    GMON_TOTAL_ELAPSED_NS,
    GMON_TOTAL_BIN_VARIANCE, /* scaled as the samples are, since it is judged beside them */
    GMON_RUN_TOTALS,
};

/* In `sum`, each count, weight and CPU time is the number of one of the `totals`, which so follows
 * its row through any sorting, and bins come in any order. Replaces each by its total, divided and
 * rounded. The samples of any range of bins or any subtree of stacks stay within one of exact. */
void gmon_settle_totals(struct gmon_profile *sum, const gmon_wide *totals, uint64_t denominator,
                        GPtrArray *notices);

#endif
