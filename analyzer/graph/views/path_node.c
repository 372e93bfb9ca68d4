#include "analyzer/graph/views/path_node.h"

static bool is_same_node(const void *nodes, uint32_t index, const void *key)
{
    const struct path_node *a = (const struct path_node *)nodes + index, *b = key;
    return a->parent == b->parent && a->label == b->label && a->thread == b->thread &&
           a->address == b->address;
}

uint32_t path_node_find_or_add(struct child_index *index, const struct path_node *nodes,
                               uint32_t count, const struct path_node *node)
{
    uint64_t hash =
        row_hash(row_hash(node->parent, node->address), (uint64_t)node->thread << 32 | node->label);
    return child_index_find_or_add(index, node->parent, hash, is_same_node, nodes, node, count);
}
