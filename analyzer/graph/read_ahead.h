/* A large graph is far bigger than the cache, and is visited in no order. Asking for the memory of
 * a whole batch at once lets the waits overlap, which keeps a report's time in step with its size.
 *
 * Call one of these at each `position` of a list of `count` rows, before using that row; they act
 * at the start of each batch. Numbers from row_count on, as `by_index` holds them, are skipped. */
#ifndef ANALYZER_GRAPH_READ_AHEAD_H
#define ANALYZER_GRAPH_READ_AHEAD_H

#include "analyzer/graph/graph.h"

#define READ_AHEAD_BATCH 32

enum arc_side { ARCS_IN, ARCS_OUT };

/* The rows and their names. */
void read_rows_ahead(const struct graph *graph, const uint32_t *rows, size_t count,
                     size_t position);
/* The rows and their arcs on one side. */
void read_arcs_ahead(const struct graph *graph, const uint32_t *rows, size_t count, size_t position,
                     enum arc_side side);
/* All that their entries in the call graph show. */
void read_entries_ahead(const struct graph *graph, const uint32_t *rows, size_t count,
                        size_t position);

#endif
