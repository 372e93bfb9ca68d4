/* The figures that exports and comparisons show: the call graph's, so that every filter applies. */
#ifndef ANALYZER_GRAPH_FIGURES_H
#define ANALYZER_GRAPH_FIGURES_H

#include "analyzer/graph/graph.h"

static inline double graph_row_total(const struct graph_row *row)
{
    return row->graph_self + row->graph_children;
}

static inline uint64_t graph_row_all_calls(const struct graph_row *row)
{
    return gmon_saturating_add(row->calls, row->recursive_calls);
}

/* A spot's part of its row's graph_self. */
static inline double graph_spot_time(const struct graph *graph, const struct graph_spot *spot)
{
    const struct graph_row *row = &graph->rows[spot->row];
    return row->self > 0 ? spot->self * row->graph_self / row->self : 0;
}

/* Cuts off and returns the part of `rest` that lies on its first source line, since a bin can cover
 * several. Nothing is left once rest->address reaches rest->end. */
struct graph_spot graph_spot_take_line(const struct graph *graph, struct graph_spot *rest);

/* It is shown, and has anything to say. */
static inline bool graph_row_is_exported(const struct graph *graph, uint32_t index)
{
    const struct graph_row *row = &graph->rows[index];
    return row->shown && (graph->options->unused || graph_row_total(row) > 0 ||
                          graph_row_all_calls(row) || row->in_count || row->out_count);
}

#endif
