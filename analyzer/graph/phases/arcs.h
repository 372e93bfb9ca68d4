/* Who calls whom: the calls and the sampled stacks, joined into one arc for each pair of rows. */
#ifndef ANALYZER_GRAPH_PHASES_ARCS_H
#define ANALYZER_GRAPH_PHASES_ARCS_H

#include "analyzer/base/prefetch.h"
#include "analyzer/graph/phases/stack_tree.h"

struct arc {
    uint32_t caller, callee;
    uint64_t count;
    bool counted; /* false if only stacks show it, or if it leads into inlined code */
};

struct arc_node {
    uint64_t calls, recursive_calls;
    /* Ranges of `arcs_in` and `arcs_out`, in the order first seen. */
    uint32_t first_in, in_count, first_out, out_count;
};

struct arc_graph {
    struct arc_node *nodes; /* by row */
    struct arc *arcs;
    uint32_t row_count, arc_count;
    uint32_t *arcs_in, *arcs_out;
    /* By call of the tables: its arc, or GMON_NONE if it has no caller or is filtered out. */
    uint32_t *call_arcs;
    /* By frame of the tree: the arc from its parent, or GMON_NONE if that is of the same row. */
    uint32_t *frame_arcs;
    bool has_stacks;
};

struct arc_graph arc_graph_new(const struct profile_tables *tables, const struct filters *filters,
                               const struct stack_tree *stacks, bool has_stacks);
void arc_graph_clear(struct arc_graph *graph);

/* True if time that has no stack is estimated along the arc. Only such arcs make cycles. */
static inline bool arc_propagates(const struct arc_graph *graph, const struct arc *arc)
{
    return arc->counted || !graph->has_stacks;
}

enum arc_side { ARCS_IN, ARCS_OUT };

/* Walks a list of rows, and prefetches each one's arcs on one side. Set all but `position`. */
struct node_iterator {
    const struct arc_graph *graph;
    const uint32_t *rows;
    uint32_t count;
    enum arc_side side;
    uint32_t position;
};

void node_iterator_prefetch(const struct node_iterator *iterator);

static inline bool node_iterator_next(struct node_iterator *iterator, uint32_t *row)
{
    if (iterator->position == iterator->count)
        return false;
    if (iterator->position % PREFETCH_BATCH == 0)
        node_iterator_prefetch(iterator);
    *row = iterator->rows[iterator->position++];
    return true;
}

#endif
