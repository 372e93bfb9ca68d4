/* Call paths for a profile without stacks, on the call graph's own assumption: every call of a
 * function costs the same. A cycle is one frame, with all its members directly beneath it.
 *
 * A graph can have exponentially many paths, so those under 1/20,000 of the run join a heavier
 * path to the same function, and the frames between the 64th and the last become a gap. The size
 * is then linear in the number of rows, and every row keeps its self time. */
#ifndef ANALYZER_GRAPH_PATH_ESTIMATE_H
#define ANALYZER_GRAPH_PATH_ESTIMATE_H

#include "analyzer/graph/paths.h"

/* struct path_node, parents first, neither merged nor filtered. */
GArray *estimate_paths(const struct graph *graph, bool with_addresses);

#endif
