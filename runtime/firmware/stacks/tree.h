/* Firmware's tree of sampled stacks; gmon/format/task_tree_format.h describes it. */
#ifndef RUNTIME_FIRMWARE_STACKS_TREE_H
#define RUNTIME_FIRMWARE_STACKS_TREE_H

#include "runtime/core/bins.h"
#include "runtime/firmware/stacks/walk.h"

#include <stddef.h>

struct arcprof_node {
    uintptr_t address;
    uint32_t weight;
    uint16_t parent, offset;
};

/* The parts of the TASK_TREE block, and the index of the nodes, which lies outside the arena. */
struct arcprof_task_tree {
    struct arcprof_task_tree_block *head;
    struct arcprof_root *roots;
    struct arcprof_node *nodes;
    uint16_t *index;
    uint32_t capacity; /* the number of nodes */
};

extern struct arcprof_task_tree arcprof_task_tree;

enum { ARCPROF_INDEX_SLOTS_PER_NODE = 2 };

static inline struct arcprof_bin_table *arcprof_tree_bins(void)
{
    return (struct arcprof_bin_table *)(arcprof_task_tree.head + 1);
}

/* Returns the root of this kind and name, which it adds if need be. `name` may be NULL. */
struct arcprof_root *arcprof_tree_root(unsigned kind, const char *name);

/* Counts the stack of `walk` under `root`. Returns the number of the node that got the sample, or a
 * number above ARCPROF_MAX_NODES if the root did. The caller holds the lock, which this releases to
 * `lock` between any two nodes. */
uint32_t arcprof_tree_count(struct arcprof_root *root, const struct arcprof_walk *walk,
                            uintptr_t lock);

#endif
