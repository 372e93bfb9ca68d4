#include "runtime/linux/store/stacks.h"

typedef struct arcprof_thread_profile arcprof_tree;
typedef struct arcprof_frame arcprof_tree_node;
typedef uint32_t arcprof_tree_number;
#define ARCPROF_TREE_PROBES 0
#define arcprof_tree_node_at arcprof_stacks_frame
#include "runtime/core/stack_tree.h"

/* Each table of frames is twice as long as the one before. A private block follows it: a hashed
 * index of all frames so far, at most half full. */
enum { FIRST_CAPACITY = 64, INDEX_SLOTS_PER_FRAME = 4 };

struct frame_index {
    struct arcprof_block block;
    uint32_t numbers[];
};

static struct frame_index *index_of(struct arcprof_frame_table *table)
{
    return (struct frame_index *)(table->frames + table->head.capacity);
}

struct arcprof_frame *arcprof_stacks_frame(const struct arcprof_thread_profile *profile,
                                           uint32_t number)
{
    uint32_t position = 31 - (uint32_t)__builtin_clz((number - 1) / FIRST_CAPACITY + 1);
    struct arcprof_frame_table *table = arcprof_series_at(&profile->frames, position);
    return table ? &table->frames[number - table->head.first] : NULL;
}

/* Returns the slot of the table's index that holds the frame's number, or the empty slot for it. */
static uint32_t *search(const struct arcprof_thread_profile *profile,
                        struct arcprof_frame_table *table, uint32_t parent, uint64_t address)
{
    const uint64_t golden = 0x9E3779B97F4A7C15U;
    uint32_t size = table->head.capacity * INDEX_SLOTS_PER_FRAME;
    uint32_t home = (uint32_t)((address * golden + parent) * golden >> 32) & (size - 1);
    return arcprof_tree_search(profile, index_of(table)->numbers, size, home, parent,
                               (uintptr_t)address);
}

static struct arcprof_frame_table *newest_table(const struct arcprof_thread_profile *profile)
{
    return arcprof_series_at(&profile->frames, profile->frames.count - 1);
}

uint32_t arcprof_stacks_find(const struct arcprof_thread_profile *profile, uint32_t parent,
                             uintptr_t address)
{
    struct arcprof_frame_table *table = newest_table(profile);
    return table ? *search(profile, table, parent, address) : 0;
}

static struct arcprof_frame_table *grow(struct arcprof_thread_profile *profile)
{
    if (profile->frames.count == ARCPROF_MAX_TABLES)
        return NULL;
    struct arcprof_frame_table *table;
    uint32_t capacity = (uint32_t)FIRST_CAPACITY << profile->frames.count;
    size_t table_size = sizeof *table + capacity * sizeof table->frames[0];
    size_t index_size =
        sizeof(struct frame_index) + sizeof(uint32_t) * capacity * INDEX_SLOTS_PER_FRAME;
    arcprof_ref ref = arcprof_arena_add_table(table_size + index_size);
    if (!ref)
        return NULL;
    table = arcprof_arena_at(ref);
    arcprof_block_begin(&table->head.block, table_size);
    table->head.address_size = table->head.count_size = sizeof(uint64_t);
    table->head.entry_size = sizeof table->frames[0];
    table->head.owner = profile->thread.id;
    table->head.first = profile->frame_count + 1;
    table->head.capacity = capacity;
    arcprof_block_begin(&index_of(table)->block, index_size);
    for (uint32_t number = 1; number <= profile->frame_count; number++) {
        const struct arcprof_frame *frame = arcprof_stacks_frame(profile, number);
        *search(profile, table, frame->parent, frame->address) = number;
    }
    arcprof_series_add(&profile->frames, ref);
    return table;
}

static uint32_t add_frame(struct arcprof_thread_profile *profile, uint32_t parent,
                          uintptr_t address)
{
    struct arcprof_frame_table *table = newest_table(profile);
    if (!table || profile->frame_count + 1 == table->head.first + table->head.capacity)
        table = grow(profile);
    if (!table)
        return 0;
    /* The order of these stores keeps the profile usable by the next thread if this one is killed
     * between any two of them. */
    arcprof_block_publish(&table->head.block, ARCPROF_BLOCK_FRAMES);
    uint32_t number = ++profile->frame_count;
    arcprof_tree_add(&table->frames[number - table->head.first], number,
                     search(profile, table, parent, address), parent, address);
    return number;
}

uint32_t arcprof_stacks_find_or_add(struct arcprof_thread_profile *profile, uint32_t parent,
                                    uintptr_t address)
{
    uint32_t number = arcprof_stacks_find(profile, parent, address);
    if (number)
        return number;
    arcprof_modules_record(address);
    return add_frame(profile, parent, address);
}
