/* The runs of two builds side by side, with functions matched by their readable names. Functions
 * that share a name count as one. Each figure is the mean of a side's runs. Times are in the
 * profiles' unit, since their rates may differ. */
#ifndef ANALYZER_GRAPH_VIEWS_COMPARISON_H
#define ANALYZER_GRAPH_VIEWS_COMPARISON_H

#include "analyzer/graph/views/collected_runs.h"

struct comparison {
    const struct graph *graphs[SIDES]; /* of each side's first run */
    uint32_t run_counts[SIDES];
    double period[SIDES];                /* the time that one sample adds to a mean */
    struct compared_function whole;      /* the sums of all functions */
    struct compared_function *functions; /* the largest change first */
    uint32_t function_count;
    /* The union of all trees, once for each side: they differ only in self time. A label is an
     * index of `functions`. */
    struct path_node *paths[SIDES];
    uint32_t path_count;
    struct collected_runs *collected;
};

/* Add the old runs, then the new ones, at least one of each, and then call comparison_finish(). */
struct comparison *comparison_new(void);
void comparison_free(struct comparison *comparison);

/* Borrows the first graph of each side; any other may be freed at once. Fails if it measures in
 * another unit than those before it. */
bool comparison_add_run(struct comparison *comparison, enum side side, const struct graph *graph,
                        GError **error);
void comparison_finish(struct comparison *comparison);

static inline double time_change(const double time[SIDES])
{
    return time[SIDE_NEW] - time[SIDE_OLD];
}

/* The gates of a CI job follow. `function` may be the whole. */

/* True if it is in both builds, and its calls grew by more than `percent` of its old calls. Unless
 * that is 0, the growth must also matter to the whole run, and exceed the spread between runs. */
bool comparison_calls_regressed(const struct comparison *comparison,
                                const struct compared_function *function, double percent);
/* True if its self time grew significantly, and by more than `percent` of the whole old run. */
bool comparison_time_regressed(const struct comparison *comparison,
                               const struct compared_function *function, double percent);

static inline uint64_t calls_distance(const uint64_t calls[SIDES])
{
    return MAX(calls[SIDE_OLD], calls[SIDE_NEW]) - MIN(calls[SIDE_OLD], calls[SIDE_NEW]);
}

#endif
