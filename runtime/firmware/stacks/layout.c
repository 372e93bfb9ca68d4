/* Lays the tree of stacks over the user's buffer, and clears it. */
#include "runtime/core/block.h"
#include "runtime/firmware/arena.h"
#include "runtime/firmware/stacks/sampler.h"
#include "runtime/firmware/stacks/tree.h"
#include "runtime/firmware/state.h"

enum {
    LEAST_BYTES = 1024,
    MOST_BYTES = 255 * 1024,
    /* What must be left for the smallest tables of arcs and of bins. */
    LEAST_TABLE_BYTES =
        2 * sizeof(struct arcprof_table_block) +
        ARCPROF_HOOK_PROBES * (sizeof(struct arcprof_arc) + sizeof(struct arcprof_bin)),
    BYTES_PER_BIN = 64,
    BINS_PER_ROOT = 8,
    FIXED_ROOTS = 4,
    BYTES_PER_NODE = sizeof(struct arcprof_node) + ARCPROF_INDEX_SLOTS_PER_NODE * sizeof(uint16_t),
};

_Static_assert(LEAST_BYTES <= ARCPROF_MIN_STACKS_BUFFER / 2, "half of any buffer is enough");
_Static_assert(MOST_BYTES / BYTES_PER_NODE <= ARCPROF_MAX_NODES, "every node has a number");
_Static_assert(FIXED_ROOTS + ARCPROF_MAX_OVERFLOW_BINS / BINS_PER_ROOT <= ARCPROF_MAX_ROOTS,
               "readers take every root");

/* An arcprof_table_layout in which the samples' bytes go to the tree and its index. The index lies
 * after the arena, so that no dump has to send it. */
static uint8_t *arcprof_add_tree(uint8_t *start, uint8_t *end, size_t bytes, uint32_t rate)
{
    struct arcprof_task_tree *tree = &arcprof_task_tree;
    bytes = arcprof_at_most(MOST_BYTES, bytes);
    bytes = arcprof_at_most((size_t)(end - start) - LEAST_TABLE_BYTES, bytes);
    size_t bins = arcprof_at_most(ARCPROF_MAX_OVERFLOW_BINS, bytes / BYTES_PER_BIN);
    size_t roots = FIXED_ROOTS + bins / BINS_PER_ROOT;
    struct arcprof_task_tree_block *head = tree->head = (void *)start;
    tree->roots = (void *)&arcprof_tree_bins()->slots[bins];
    tree->nodes = (void *)&tree->roots[roots];
    /* An even number of nodes keeps the next block aligned. */
    uint32_t nodes = (uint32_t)(start + bytes - (uint8_t *)tree->nodes) / BYTES_PER_NODE & ~1U;
    tree->capacity = nodes;
    uint16_t *index = (uint16_t *)((uintptr_t)end & ~(uintptr_t)1);
    tree->index = index -= (size_t)nodes * ARCPROF_INDEX_SLOTS_PER_NODE;

    uint8_t *next = (uint8_t *)&tree->nodes[nodes];
    arcprof_tree_bins()->head.capacity = (uint32_t)bins;
    arcprof_block_begin(&head->block, (size_t)(next - start));
    head->rate = rate;
    head->bin_count = (uint16_t)bins;
    head->root_count = (uint16_t)roots;
    head->table_state = (uint16_t)arcprof_check_unwind_table();
    arcprof_block_publish(&head->block, ARCPROF_BLOCK_TASK_TREE);
    arcprof_state.count_stack = arcprof_count_stack;
    return arcprof_add_tables(next, (uint8_t *)index, 0, rate);
}

ARCPROF_INLINE int init_stacks(void *buffer, size_t size, size_t stack_bytes, uint32_t rate,
                               const struct arcprof_transport *transport)
{
    if (size < ARCPROF_MIN_STACKS_BUFFER)
        return -1;
    return arcprof_init_arena(buffer, size, stack_bytes, rate, transport, arcprof_add_tree);
}

int arcprof_init_stacks_split(void *buffer, size_t size, size_t stack_bytes, uint32_t rate,
                              const struct arcprof_transport *transport)
{
    return init_stacks(buffer, size, stack_bytes < LEAST_BYTES ? LEAST_BYTES : stack_bytes, rate,
                       transport);
}

#ifdef __arm__
#define HOOK "__gnu_mcount_nc"
#else
#define HOOK "_mcount"
#endif
void arcprof_linked_hook(void) __asm__(HOOK) __attribute__((weak));

int arcprof_init_stacks(void *buffer, size_t size, uint32_t rate,
                        const struct arcprof_transport *transport)
{
    /* Only code that was built with -pg brings the hook in, and needs room for arcs. */
    static void (*const volatile hook)(void) = arcprof_linked_hook;
    return init_stacks(buffer, size, hook ? size / 2 : size, rate, transport);
}

void arcprof_clear_stacks(void)
{
    struct arcprof_task_tree *tree = &arcprof_task_tree;
    volatile uint16_t *half = (uint16_t *)arcprof_tree_bins()->slots;
    while (half < (uint16_t *)&tree->nodes[tree->capacity])
        *half++ = 0;
    for (half = tree->index;
         half < tree->index + (size_t)tree->capacity * ARCPROF_INDEX_SLOTS_PER_NODE;)
        *half++ = 0;
    tree->head->used = 0;
    tree->head->interrupts = tree->head->ticks = tree->head->unbounded = 0;
}
