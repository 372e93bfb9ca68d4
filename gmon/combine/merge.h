/* Adds profiles up. Memory follows the distinct arcs and stacks, not the number of profiles. */
#ifndef GMON_MERGE_H
#define GMON_MERGE_H

#include "gmon/model/profile.h"

struct gmon_merge_options {
    /* Keep threads with different pids, ranks or numbers apart. Memory then grows with the number
     * of processes. */
    bool processes_apart;
    /* Keep threads with different numbers apart, and add up those with one number. Without either
     * option, threads with the same start function and name are pooled. */
    bool threads_apart;
    /* Take profiles of different executables, as of a pipeline. The first stays module 0, and
     * gives the sum its target. */
    bool any_program;
    /* Sort the sum, so that it is the same whatever the order of the profiles. Otherwise arcs and
     * histograms keep the order in which they were first seen. */
    bool sorted;
    uint64_t denominator; /* of every weight, at most INT64_MAX; 0 stands for 1 */
};

struct gmon_merge;

struct gmon_merge *gmon_merge_new(struct gmon_merge_options options);
/* Frees the merge and returns the sum, which the caller owns. */
struct gmon_profile *gmon_merge_finish(struct gmon_merge *merge, GPtrArray *notices);

/* Adds `profile` `weight` times, at most INT64_MAX; `path` names it in errors. The numbers of
 * threads and of samples taken are facts about the runs, and are added without the weight. Refuses
 * another build, word size or unit, leaving the sum as it was. */
bool gmon_merge_add(struct gmon_merge *merge, const struct gmon_profile *profile, uint64_t weight,
                    const char *path, GError **error);

#endif
