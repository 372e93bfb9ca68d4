/* Two graphs side by side, with functions matched by their readable names. Functions that share a
 * name count as one. Times are in the profiles' unit, since their rates may differ. */
#ifndef ANALYZER_GRAPH_VIEWS_COMPARISON_H
#define ANALYZER_GRAPH_VIEWS_COMPARISON_H

#include "analyzer/graph/views/paths.h"

enum side { SIDE_OLD, SIDE_NEW, SIDES };

struct compared_function {
    const char *name;
    bool present[SIDES];
    bool is_frame_only;     /* it is a cycle or a gap, which occurs in paths but has no figures */
    bool may_be_incomplete; /* its count, on either side */
    uint64_t calls[SIDES];
    double self[SIDES], total[SIDES];
};

struct comparison {
    const struct graph *graphs[SIDES];
    double period[SIDES];                /* the time that one sample stands for */
    struct compared_function whole;      /* the sums of all functions */
    struct compared_function *functions; /* the largest change first */
    uint32_t function_count;
    /* The union of both trees, once for each side: they differ only in self time. A label is an
     * index of `functions`. */
    struct path_node *paths[SIDES];
    uint32_t path_count;
    struct path_labels *labels[SIDES];
};

/* Borrows the graphs. Fails if they measure in different units. */
struct comparison *comparison_new(const struct graph *old_graph, const struct graph *new_graph,
                                  GError **error);
void comparison_free(struct comparison *comparison);
typedef struct comparison Comparison; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

static inline double time_change(const double time[SIDES])
{
    return time[SIDE_NEW] - time[SIDE_OLD];
}

/* True if two times differ by more than two standard errors of their sample counts. */
bool comparison_is_significant(const struct comparison *comparison, const double time[SIDES]);

/* The gates of a CI job follow. `function` may be the whole. */

/* True if it is in both builds, and its calls grew by more than `percent` of its old calls. */
bool comparison_calls_regressed(const struct compared_function *function, double percent);
/* True if its self time grew significantly, and by more than `percent` of the whole old run. */
bool comparison_time_regressed(const struct comparison *comparison,
                               const struct compared_function *function, double percent);

static inline uint64_t calls_distance(const uint64_t calls[SIDES])
{
    return MAX(calls[SIDE_OLD], calls[SIDE_NEW]) - MIN(calls[SIDE_OLD], calls[SIDE_NEW]);
}

#endif
