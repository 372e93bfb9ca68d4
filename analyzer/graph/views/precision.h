/* How far the shares of a graph can be trusted. */
#ifndef ANALYZER_GRAPH_VIEWS_PRECISION_H
#define ANALYZER_GRAPH_VIEWS_PRECISION_H

#include "analyzer/graph/graph.h"

/* Up to this share of biased samples widens the stated error. With more, none is stated. */
#define TOLERABLE_BIAS 0.05

struct precision {
    double hits, biased_hits; /* those that the shares rest on, after all filters */
    bool is_known;            /* there are hits, and few enough of them are biased */
    double points;            /* if so, the most that a share is off, with 95% confidence */
};

struct precision graph_precision(const struct graph *graph);

/* The CPU time of the selected threads, in periods of the metric, and the part that no sample saw.
 */
struct coverage {
    double whole, unsampled;
};

struct coverage graph_coverage(const struct graph *graph);

#endif
