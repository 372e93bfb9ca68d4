/* The rows and cycles that the call graph shows: those that pass the graph filter, and all that
 * they call unless it is excluded by name. */
#ifndef ANALYZER_GRAPH_PHASES_VISIBILITY_H
#define ANALYZER_GRAPH_PHASES_VISIBILITY_H

#include "analyzer/graph/phases/cycles.h"

struct visibility {
    bool *rows, *cycles;
};

struct visibility visibility_find(const struct arc_graph *graph, const struct cycles *cycles,
                                  const struct filters *filters);
void visibility_clear(struct visibility *visibility);

#endif
