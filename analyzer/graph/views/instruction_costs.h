/* Self time by instruction. */
#ifndef ANALYZER_GRAPH_VIEWS_INSTRUCTION_COSTS_H
#define ANALYZER_GRAPH_VIEWS_INSTRUCTION_COSTS_H

#include "analyzer/graph/graph.h"
#include "analyzer/resolve/module/disassembly.h"

/* The samples that one row has in one symbol. A function with clones has several of these. */
struct sampled_code {
    uint32_t row, symbol;
    const uint32_t *samples; /* indexes of the graph's tables, by address */
    uint32_t sample_count;
};

struct instruction_costs {
    GArray *pieces;        /* struct sampled_code, by row and address */
    uint32_t *first_piece; /* by row, and one more */
    uint32_t *order;       /* what the pieces point into */
};

/* It covers the samples that pass the flat filter and lie in a symbol. */
struct instruction_costs *instruction_costs_new(const struct graph *graph);
void instruction_costs_free(struct instruction_costs *costs);
typedef struct instruction_costs InstructionCosts; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InstructionCosts, instruction_costs_free)

/* Returns a new array of the time of each of the piece's `instructions`, of which there must be
 * some. A bin is shared evenly among those that start in it. */
double *instruction_times(const struct graph *graph, const struct sampled_code *piece,
                          GArray *instructions);

#endif
