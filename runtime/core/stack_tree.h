/* A tree of sampled stacks. Stacks share their outer frames, so memory grows only with the number
 * of distinct stacks. Frames are numbered from 1, and a hashed index finds one by its parent and
 * its address.
 *
 * Linux and firmware lay their frames out differently, and only Linux can add memory. So the file
 * that includes this one first defines:
 *
 *   arcprof_tree                     a type: whatever holds the frames
 *   arcprof_tree_node                a type with the members `address` and `parent`
 *   arcprof_tree_number              an unsigned type: a slot of the index, 0 while it is empty
 *   ARCPROF_TREE_PROBES              the slots that a search looks at, or 0 for no limit
 *   arcprof_tree_node_at(tree, n)    the frame of that number, or NULL if it is out of reach
 */
#ifndef RUNTIME_CORE_STACK_TREE_H
#define RUNTIME_CORE_STACK_TREE_H

#include "runtime/core/block.h"

/* Searches an index of `size` slots from the slot `home`. Returns the slot that holds the frame's
 * number, or the empty slot for it. Returns NULL only if it reaches the limit on probes. */
static inline arcprof_tree_number *arcprof_tree_search(const arcprof_tree *owner,
                                                       arcprof_tree_number *index, uint32_t size,
                                                       uint32_t home, uint32_t parent,
                                                       uintptr_t address)
{
    for (uint32_t i = home, left = ARCPROF_TREE_PROBES;; i = i + 1 < size ? i + 1 : 0) {
        const arcprof_tree_node *node = index[i] ? arcprof_tree_node_at(owner, index[i]) : NULL;
        if (!node || (node->address == address && node->parent == parent))
            return &index[i];
        if (ARCPROF_TREE_PROBES != 0 && --left == 0)
            return NULL;
    }
}

/* Fills in the zeroed frame `number` and enters it in `slot`. The order of the stores keeps the
 * tree readable, and usable by another thread, if this one stops between any two of them. */
static inline void arcprof_tree_add(arcprof_tree_node *node, arcprof_tree_number number,
                                    arcprof_tree_number *slot, arcprof_tree_number parent,
                                    uintptr_t address)
{
    node->parent = parent;
    arcprof_order_stores();
    node->address = address;
    arcprof_order_stores();
    *slot = number;
}

#endif
