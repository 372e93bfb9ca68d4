/* Lays the tree of stacks over the user's buffer, and clears it. */
#include "runtime/core/block.h"
#include "runtime/firmware/stacks/sampler.h"
#include "runtime/firmware/stacks/tree.h"
#include "runtime/firmware/state.h"

enum {
    LEAST_BYTES = 1024,
    MOST_BYTES = 256 * 1024 - 1024, /* which holds fewer than ARCPROF_MAX_NODES */
    /* What must be left for the smallest tables of arcs and of bins. */
    LEAST_TABLE_BYTES =
        2 * sizeof(struct arcprof_table_block) +
        ARCPROF_HOOK_PROBES * (sizeof(struct arcprof_arc) + sizeof(struct arcprof_bin)),
    LEAST_ROOTS = 6,
    MOST_ROOTS = 32,
};

/* The arguments of arcprof_add_tree(). */
static struct {
    uint8_t *(*add_timings)(uint8_t *start, size_t size);
    uint32_t bytes, rate;
} wanted;

ARCPROF_INLINE size_t at_most(size_t limit, size_t value)
{
    return value < limit ? value : limit;
}

/* Takes the place of `add_timings` in struct arcprof_state, and adds our block after those. */
static uint8_t *arcprof_add_tree(uint8_t *start, size_t size)
{
    struct arcprof_task_tree *tree = &arcprof_task_tree;
    if (wanted.add_timings)
        start = wanted.add_timings(start, size);
    size_t bytes =
        at_most(wanted.bytes, (size_t)((uint8_t *)tree->index - start) - LEAST_TABLE_BYTES);
    size_t bins = at_most(ARCPROF_MAX_OVERFLOW_BINS, bytes / 8 / sizeof(struct arcprof_bin));
    size_t roots = at_most(MOST_ROOTS, LEAST_ROOTS + bytes / 1024);
    struct arcprof_task_tree_block *head = tree->head = (void *)start;
    tree->roots = (void *)&arcprof_tree_bins()->slots[bins];
    tree->nodes = (void *)&tree->roots[roots];
    /* This multiplies by a reciprocal, because the smallest processors cannot divide. The number is
     * even, which keeps the next block aligned. */
    uint32_t words = (uint32_t)(start + bytes - (uint8_t *)tree->nodes) / 4;
    tree->capacity = (words * (0x8000 * 4 / (uint32_t)sizeof *tree->nodes) >> 16) * 2;

    uint8_t *end = (uint8_t *)&tree->nodes[tree->capacity];
    arcprof_block_begin(&head->block, (size_t)(end - start));
    head->rate = wanted.rate;
    head->bin_count = (uint16_t)bins;
    head->root_count = (uint16_t)roots;
    head->table_state = (uint16_t)arcprof_check_unwind_table();
    arcprof_tree_bins()->head.capacity = (uint32_t)bins;
    arcprof_block_publish(&head->block, ARCPROF_BLOCK_TASK_TREE);
    arcprof_state.count_stack = arcprof_count_stack;
    return end;
}

int arcprof_init_stacks_split(void *buffer, size_t size, size_t stack_bytes, uint32_t rate,
                              const struct arcprof_transport *transport)
{
    struct arcprof_state *state = &arcprof_state;
    if (size < ARCPROF_MIN_STACKS_BUFFER || rate == 0)
        return -1;
    state->recording = 0;
    /* A quarter is for the index, which lies after the arena so that no dump has to send it. */
    size_t slots =
        at_most(at_most(MOST_BYTES, size), stack_bytes < LEAST_BYTES ? LEAST_BYTES : stack_bytes) /
        8;
    uint16_t *index = (uint16_t *)(((uintptr_t)buffer + size) & ~(uintptr_t)1) - slots;
    for (size_t i = 0; i < slots && !state->resuming; i++)
        ((volatile uint16_t *)index)[i] = 0;
    arcprof_task_tree.index = index;
    wanted.bytes = 6 * (uint32_t)slots;
    wanted.rate = rate;
    wanted.add_timings = state->add_timings;
    state->add_timings = arcprof_add_tree;
    int result = arcprof_init_split(buffer, (size_t)((uint8_t *)index - (uint8_t *)buffer), 0, rate,
                                    transport);
    state->add_timings = wanted.add_timings;
    return result;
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
    return arcprof_init_stacks_split(buffer, size, hook ? size / 2 : size, rate, transport);
}

void arcprof_clear_stacks(void)
{
    struct arcprof_task_tree *tree = &arcprof_task_tree;
    volatile uint16_t *half = (uint16_t *)arcprof_tree_bins()->slots;
    while (half < (uint16_t *)&tree->nodes[tree->capacity])
        *half++ = 0;
    for (half = tree->index; half < tree->index + tree->capacity * ARCPROF_INDEX_SLOTS_PER_NODE;)
        *half++ = 0;
    tree->head->used = 0;
    tree->head->interrupts = tree->head->ticks = tree->head->unbounded = 0;
}
