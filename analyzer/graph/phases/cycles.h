/* The cycles of the call graph, and an order of its rows with callees before callers. */
#ifndef ANALYZER_GRAPH_PHASES_CYCLES_H
#define ANALYZER_GRAPH_PHASES_CYCLES_H

#include "analyzer/graph/phases/arcs.h"

struct cycle {
    uint32_t first_member, member_count; /* a range of `members` */
    uint64_t calls, recursive_calls;     /* from outside, and between different members */
};

struct cycles {
    struct cycle *list; /* by the address of each one's first member */
    uint32_t count;
    uint32_t *members;    /* each cycle's, in the order that the search reached them */
    uint32_t *cycle_of;   /* by row; GMON_NONE for a row in no cycle */
    uint32_t *by_address; /* the rows, by module and address */
    /* The rows, each before its callers outside its cycle. A cycle's members are together, by
     * address. */
    uint32_t *bottom_up;
};

/* `functions` are those of the rows. */
struct cycles cycles_find(const struct arc_graph *graph, const struct function *functions);
void cycles_clear(struct cycles *cycles);

/* True if the arc joins two members of one cycle. */
static inline bool arc_is_within_cycle(const struct cycles *cycles, const struct arc *arc)
{
    return cycles->cycle_of[arc->callee] != GMON_NONE && arc->caller != arc->callee &&
           cycles->cycle_of[arc->caller] == cycles->cycle_of[arc->callee];
}

/* True if the arc carries estimated time from outside its callee and its callee's cycle. */
static inline bool arc_enters(const struct arc_graph *graph, const struct cycles *cycles,
                              const struct arc *arc)
{
    return arc->caller != arc->callee && !arc_is_within_cycle(cycles, arc) &&
           arc_propagates(graph, arc);
}

/* Takes the last component off the first `*left` rows of `bottom_up`, and returns its last row. So
 * repeating it from the row count visits every row and cycle after all its callers. */
static inline uint32_t cycles_next_top_down(const struct cycles *cycles, uint32_t *left)
{
    uint32_t row = cycles->bottom_up[*left - 1], cycle = cycles->cycle_of[row];
    *left -= cycle == GMON_NONE ? 1 : cycles->list[cycle].member_count;
    return row;
}

int compare_function_addresses(const struct function *a, const struct function *b);

#endif
