/* The sampled stacks after the filters. A filter cuts and drops stacks, and everything else is then
 * read off what is left, so that every report agrees. */
#ifndef ANALYZER_GRAPH_PHASES_STACK_TREE_H
#define ANALYZER_GRAPH_PHASES_STACK_TREE_H

#include "analyzer/graph/filter/filters.h"

/* A row is a listed function of the tables, and has the same index. */
struct graph_frame {
    uint32_t parent, row; /* a parent comes before its children */
    uint32_t thread;
    uint64_t address; /* in the row's module: where it was running or calling */
    double self;
};

struct stack_tree {
    struct graph_frame *frames; /* each has time, in itself or below */
    uint32_t frame_count;
    bool *counts; /* by frame of the tables: the samples that end there are in the tree */
};

/* A sample counts if its function passes the flat filter, and the innermost function on its stack
 * that the time filter names is included. Its stack then starts where the counting did, or below
 * the innermost arc that is filtered out. */
struct stack_tree stack_tree_new(const struct profile_tables *tables,
                                 const struct filters *filters);
void stack_tree_clear(struct stack_tree *tree);

#endif
