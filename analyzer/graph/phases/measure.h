/* Reads the times of rows, arcs and cycles off the sampled stacks. Each is charged for a sample
 * once, however often it is on the stack, so recursion never takes a total above the whole. */
#ifndef ANALYZER_GRAPH_PHASES_MEASURE_H
#define ANALYZER_GRAPH_PHASES_MEASURE_H

#include "analyzer/graph/phases/times.h"

/* The caller clears the result. */
struct call_times measure_times(const struct arc_graph *graph, const struct cycles *cycles,
                                const struct stack_tree *stacks);

#endif
