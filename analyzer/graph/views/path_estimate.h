/* Call paths for samples without stacks, on the call graph's own assumption: every call of a
 * function costs the same. A cycle is one frame, with all its members directly beneath it.
 *
 * A graph can have exponentially many paths, so those under 1/20,000 of the run join a heavier
 * path to the same function, and the frames between the 64th and the last become a gap. The size
 * is then linear in the number of rows, and every row keeps its self time. */
#ifndef ANALYZER_GRAPH_VIEWS_PATH_ESTIMATE_H
#define ANALYZER_GRAPH_VIEWS_PATH_ESTIMATE_H

#include "analyzer/graph/views/path_node.h"

/* Appends struct path_node items to `nodes`, parents first. They are neither merged nor filtered.
 * The graph must have an estimate. */
void append_estimated_paths(const struct graph *graph, bool with_addresses, GArray *nodes);

#endif
