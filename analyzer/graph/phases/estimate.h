/* gprof's estimate for the time that has no stack. A function's time goes to its callers in
 * proportion to their calls, and a cycle counts as one function. */
#ifndef ANALYZER_GRAPH_PHASES_ESTIMATE_H
#define ANALYZER_GRAPH_PHASES_ESTIMATE_H

#include "analyzer/graph/phases/times.h"

/* `self` gives each row's time without stacks. The caller clears the result. */
struct call_times estimate_times(const struct arc_graph *graph, const struct cycles *cycles,
                                 const struct filters *filters, const double *self);

#endif
