/* What the user asks of the graph. All zero gives the defaults. */
#ifndef ANALYZER_GRAPH_OPTIONS_H
#define ANALYZER_GRAPH_OPTIONS_H

#include "analyzer/graph/filter/filters.h"
#include "analyzer/graph/select/grouping.h"
#include "analyzer/graph/select/selection.h"

/* What to do about an including symspec that matches no function. */
enum unmatched_policy {
    UNMATCHED_FAILS,
    UNMATCHED_IS_IGNORED, /* as gprof does */
    UNMATCHED_IS_LISTED,  /* it includes nothing, and the graph's `unmatched` lists it */
};

struct graph_options {
    struct resolve_options resolve;
    struct selection_options selection;
    enum grouping grouping; /* --by */
    struct symspec_lists filters[FILTER_KINDS];
    enum unmatched_policy unmatched;
};

#endif
