/* How much of a report is about code that has no name, so that the user can be told how to name
 * it. Each share is of the selection's time, and is 0 if there is none. */
#ifndef ANALYZER_GRAPH_VIEWS_UNNAMED_CODE_H
#define ANALYZER_GRAPH_VIEWS_UNNAMED_CODE_H

#include "analyzer/graph/graph.h"

/* Returns a new array with a share for each module: the self time of its code that has no symbol.
 * In the user's own code the callers matter too, so there it is at least the total time of any
 * such function. */
double *unnamed_shares_new(const struct graph *graph);

/* The share of the code that lies in no file, as that of a JIT compiler does. */
double share_outside_modules(const struct graph *graph);

#endif
