/* The totals of a selection, from which the summary and `diff` judge how far it can be trusted.
 * A value is in periods of the metric. A hit is one interrupt, which may stand for several periods,
 * so it is the number of hits that sets the sampling error. */
#ifndef ANALYZER_GRAPH_SELECT_TOTALS_H
#define ANALYZER_GRAPH_SELECT_TOTALS_H

#include "analyzer/graph/select/scope.h"

/* Hits, and those among them that may be biased; see struct arcprof_thread_block and struct
 * sampling_bias. */
struct hits {
    double all, in_step, busy_start, delayed;
};

/* The CPU time of one program that went unsampled for one cause. */
struct unsampled_time {
    uint32_t program; /* a module */
    enum arcprof_mark cause;
    double value;
};

struct totals {
    /* These cover all that the selected threads did, in any module and in the profiler. */
    uint64_t thread_count;
    uint32_t process_count;
    double cpu_seconds; /* by the threads' own clocks */
    double run_value;   /* on a CPU; the next two are parts of it */
    double profiler_value, unsampled_value;
    double run_hits;
    double wait_values[ARCPROF_MARK_LIMIT], wait_value; /* off the CPU: by mark, and in all */
    double cut_value;                                   /* on a CPU or off it */
    GArray *unsampled; /* struct unsampled_time, the largest first */

    /* These cover the selected samples. */
    double value;
    double sampled_value; /* `value` without the unsampled time and the wait for a CPU */
    struct hits hits;
    struct hits *thread_hits; /* by thread */

    bool *has_thread; /* by thread */
};

/* `selected` holds those samples of `profile` that are selected. */
struct totals totals_new(const struct resolved_profile *profile, const struct scope *scope,
                         const struct profile_tables *selected);
void totals_clear(struct totals *totals);

/* The value that one hit stands for on average, which is at least one period. */
static inline double totals_value_per_hit(const struct totals *totals)
{
    return totals->hits.all > 0 ? MAX(totals->sampled_value / totals->hits.all, 1) : 1;
}

#endif
