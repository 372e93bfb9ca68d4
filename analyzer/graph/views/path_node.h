/* A node of a tree of call paths. It is named by a label: first come the rows of the graph, then
 * one label for each cycle as a whole, and then the gap, which stands for frames that are left out.
 */
#ifndef ANALYZER_GRAPH_VIEWS_PATH_NODE_H
#define ANALYZER_GRAPH_VIEWS_PATH_NODE_H

#include "analyzer/base/child_index.h"
#include "analyzer/graph/graph.h"

#define PATH_NO_ADDRESS UINT64_MAX

struct path_node {
    uint32_t parent, label, thread;
    uint64_t address;
    double self;
};

static inline uint32_t path_gap_label(const struct graph *graph)
{
    return graph->row_count + graph->cycle_count;
}

/* Returns the one of the `count` indexed `nodes` that differs from `node` in its time at most. If
 * there is none it returns `count`, and the caller must then append the node. */
uint32_t path_node_find_or_add(struct child_index *index, const struct path_node *nodes,
                               uint32_t count, const struct path_node *node);

#endif
