/* The time of each arc, shared among the places that make the call: by the sampled stacks if they
 * saw any of them, or else by call counts. */
#ifndef ANALYZER_GRAPH_VIEWS_CALL_SITES_H
#define ANALYZER_GRAPH_VIEWS_CALL_SITES_H

#include "analyzer/graph/views/path_node.h"

struct call_site {
    uint64_t address; /* or PATH_NO_ADDRESS */
    uint64_t count;   /* 0 if the arc's calls were not counted */
    double time;
    uint32_t next; /* the arc's next site, or GMON_NONE */
};

/* Returns a new array of struct call_site. Element i is the first site of arc i; an arc's sites add
 * up to its count and its time, over all threads. */
GArray *call_sites_new(const struct graph *graph);

#endif
