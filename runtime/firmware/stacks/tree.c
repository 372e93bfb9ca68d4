#include "runtime/firmware/stacks/tree.h"

#include "runtime/firmware/state.h"

typedef struct arcprof_task_tree arcprof_tree;
typedef struct arcprof_node arcprof_tree_node;
typedef uint16_t arcprof_tree_number;
#define ARCPROF_TREE_PROBES 12 /* This bounds the time with interrupts off. */

ARCPROF_INLINE struct arcprof_node *arcprof_tree_node_at(const arcprof_tree *owner, uint32_t number)
{
    return &owner->nodes[number - 1];
}

#include "runtime/core/stack_tree.h"

_Static_assert(sizeof(struct arcprof_node) ==
                   sizeof(uintptr_t) + sizeof(struct arcprof_node_fields),
               "a node is laid out as the format says");

struct arcprof_task_tree arcprof_task_tree;
static struct arcprof_task_tree *const tree = &arcprof_task_tree;

/* A name is compared and copied as these words. */
typedef uint32_t __attribute__((may_alias)) name_word;
enum { NAME_WORDS = sizeof((struct arcprof_root *)NULL)->name / sizeof(name_word) };

struct arcprof_root *arcprof_tree_root(unsigned kind, const char *name)
{
    name_word wanted[NAME_WORDS];
    wanted[0] = wanted[1] = wanted[2] = wanted[3] = 0;
    for (size_t i = 0; name && i < sizeof wanted - 1 && name[i]; i++)
        ((char *)wanted)[i] = name[i];
    struct arcprof_root *root = tree->roots, *last = root + tree->head->root_count - 1;
    for (; root < last; root++) {
        name_word *known = (name_word *)root->name;
        if (root->kind == ARCPROF_ROOT_EMPTY) {
            for (size_t i = 0; i < NAME_WORDS; i++)
                ((volatile name_word *)known)[i] = wanted[i];
            arcprof_order_stores();
            break;
        }
        if (root->kind == kind && known[0] == wanted[0] && known[1] == wanted[1] &&
            known[2] == wanted[2] && known[3] == wanted[3])
            break;
    }
    root->kind = (uint16_t)(root < last ? kind : ARCPROF_ROOT_OTHERS);
    return root;
}

/* Returns the number of a node, which it adds if fewer than `limit` are in use; otherwise 0. It
 * first lets pending interrupts run, by releasing the lock to `lock`. */
static uint32_t arcprof_find_or_add(uint32_t parent, uintptr_t address, uint32_t limit,
                                    uintptr_t lock)
{
    arcprof_port_yield(lock);
    uint32_t size = tree->capacity * ARCPROF_INDEX_SLOTS_PER_NODE;
    uint32_t hash = ((uint32_t)address + (parent << 13)) * ARCPROF_HASH_MULTIPLIER;
    uint16_t *slot = arcprof_tree_search(tree, tree->index, size, arcprof_slot_of_hash(hash, size),
                                         parent, address);
    if (!slot)
        return 0;
    if (*slot == 0 && tree->head->used < limit) {
        uint16_t number = ++tree->head->used;
        arcprof_tree_add(arcprof_tree_node_at(tree, number), number, slot, (uint16_t)parent,
                         address);
    }
    return *slot;
}

/* Instructions get leaves of their own only while a quarter of the tree is in use, by which time
 * the hot ones have theirs. Later ones share a leaf with their function, which keeps the rest of
 * the tree for telling paths apart. */
uint32_t arcprof_tree_count(struct arcprof_root *root, const struct arcprof_walk *walk,
                            uintptr_t lock)
{
    uint32_t parent = (uint32_t)(root - tree->roots) | ARCPROF_PARENT_IS_ROOT, number;
    uint32_t *overflow = &root->overflow;
    for (unsigned left = walk->count; left > 0; left--) {
        if (!(number = arcprof_find_or_add(parent, walk->frames[left], tree->capacity, lock)))
            goto full;
        overflow = &arcprof_tree_node_at(tree, parent = number)->weight;
    }
    uint32_t leaf_parent = parent | ARCPROF_NODE_IS_LEAF;
    if ((number = arcprof_find_or_add(leaf_parent, walk->pc, tree->capacity / 4, lock)) ||
        (number = arcprof_find_or_add(leaf_parent, walk->function, tree->capacity, lock))) {
        struct arcprof_node *leaf = arcprof_tree_node_at(tree, number);
        if (arcprof_one_in(++leaf->weight, arcprof_state.random))
            leaf->offset = (uint16_t)(walk->pc - leaf->address);
        return number;
    }
full:
    arcprof_port_yield(lock);
    ++*overflow;
    arcprof_bins_count(arcprof_tree_bins(), arcprof_state.run, walk->function,
                       arcprof_state.random);
    return parent;
}
