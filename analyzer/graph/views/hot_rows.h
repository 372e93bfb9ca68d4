/* The heaviest rows of a graph, for a view that has room for few. */
#ifndef ANALYZER_GRAPH_VIEWS_HOT_ROWS_H
#define ANALYZER_GRAPH_VIEWS_HOT_ROWS_H

#include "analyzer/graph/graph.h"

enum hot_order { HOT_BY_SELF, HOT_BY_TOTAL, HOT_BY_CALLS };

/* Returns a new array (uint32_t) of the shown rows that have time or calls, the heaviest first. The
 * C library's start-up functions are left out unless they have time of their own, and so are its
 * unnamed ones without calls. */
GArray *hot_rows_new(const struct graph *graph, enum hot_order order);

/* True if the row is one of the functions through which a C library starts `main` or a thread. */
bool row_is_start_up(const struct graph *graph, uint32_t row);

/* A C library without its debug file has no names for its static functions. */
bool row_is_unnamed_in_libc(const struct graph *graph, uint32_t row);

/* The number of samples that a time in the graph rests on. */
static inline double graph_hits(const struct graph *graph, double time)
{
    return time / totals_value_per_hit(&graph->selection->totals);
}

#endif
