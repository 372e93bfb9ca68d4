/* The times of a call graph, whether they are estimated from call counts or measured from stacks.
 */
#ifndef ANALYZER_GRAPH_PHASES_TIMES_H
#define ANALYZER_GRAPH_PHASES_TIMES_H

#include "analyzer/graph/phases/cycles.h"

struct time_split {
    double self, children;
};

static inline double time_total(struct time_split time)
{
    return time.self + time.children;
}

/* All but `flat_children` are what the time filter leaves. */
struct call_times {
    struct time_split *rows, *cycles;
    struct time_split *arcs; /* the part of the callee's time that the caller is charged for */
    double *flat_children;   /* by row: the time of its callees, for the flat profile */
    double total;
};

/* All the times are 0. */
static inline struct call_times call_times_new(const struct arc_graph *graph,
                                               const struct cycles *cycles)
{
    return (struct call_times){.rows = g_new0(struct time_split, (size_t)graph->row_count + 1),
                               .cycles = g_new0(struct time_split, (size_t)cycles->count + 1),
                               .arcs = g_new0(struct time_split, (size_t)graph->arc_count + 1),
                               .flat_children = g_new0(double, (size_t)graph->row_count + 1)};
}

static inline void call_times_clear(struct call_times *times)
{
    g_free(times->rows);
    g_free(times->cycles);
    g_free(times->arcs);
    g_free(times->flat_children);
    *times = (struct call_times){0};
}

#endif
