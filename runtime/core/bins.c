#include "runtime/core/bins.h"

#include "runtime/core/block.h"

enum {
    PROBES = 16,
    NEIGHBOURHOOD_SHIFT = 5, /* addresses this close search the same slots */
    APART = 128,             /* addresses this many bytes apart count as in different functions */
    MAX_WEIGHT = UINT32_MAX / APART - 1,
};

void arcprof_bins_init(struct arcprof_bin_table *table, uint32_t capacity, uint32_t rate)
{
    struct arcprof_table_block *head = &table->head;
    arcprof_block_begin(&head->block, sizeof *table + capacity * sizeof table->slots[0]);
    head->address_size = head->count_size = sizeof(uintptr_t);
    head->entry_size = sizeof table->slots[0];
    head->shift = ARCPROF_BIN_SHIFT;
    head->owner = rate;
    head->capacity = capacity;
    arcprof_block_publish(&head->block, ARCPROF_BLOCK_BINS);
}

/* The variance, times APART, of counting `pc` in this bin: all of the bin's samples may change
 * functions, and the further apart the two addresses are, the likelier that is. */
static uint32_t arcprof_cost_of_joining(const struct arcprof_bin *bin, uintptr_t pc)
{
    uintptr_t distance = bin->address > pc ? bin->address - pc : pc - bin->address;
    return (uint32_t)((bin->count < MAX_WEIGHT ? bin->count : MAX_WEIGHT) *
                      (distance < APART ? distance : APART));
}

static inline uint32_t first_slot_for(const struct arcprof_bin_table *table, uintptr_t address)
{
    uint32_t hash = (uint32_t)(address >> NEIGHBOURHOOD_SHIFT) * ARCPROF_HASH_MULTIPLIER;
    return arcprof_slot_of_hash(hash, table->head.capacity);
}

void arcprof_bins_count(struct arcprof_bin_table *table, struct arcprof_run_block *run,
                        uintptr_t pc, uint32_t random)
{
    pc = pc >> ARCPROF_BIN_SHIFT << ARCPROF_BIN_SHIFT;
    uint32_t index = first_slot_for(table, pc), least = UINT32_MAX;
    struct arcprof_bin *best = NULL;
    for (unsigned probes = 0; probes < PROBES && least > 0; probes++) {
        struct arcprof_bin *bin = &table->slots[index];
        uint32_t cost = arcprof_cost_of_joining(bin, pc);
        if (cost < least && bin->count != UINTPTR_MAX) {
            least = cost;
            best = bin;
        }
        if (++index == table->head.capacity)
            index = 0;
    }
    if (!best) {
        run->lost_samples++;
        return;
    }
    if (arcprof_one_in(best->count + 1, random))
        best->address = pc;
    arcprof_order_stores();
    best->count++;
    run->bin_variance += least / APART;
}

/* A bin takes its address only from a sample that searched its slot, so every bin of a
 * neighbourhood lies in the slots that the neighbourhood searches. */
uintptr_t arcprof_bins_sum(const struct arcprof_bin_table *table, uintptr_t start, uintptr_t size)
{
    uintptr_t sum = 0;
    uint32_t first = first_slot_for(table, start), index = first, probes = PROBES;
    do {
        if (table->slots[index].address - start < size)
            sum += table->slots[index].count;
        if (++index == table->head.capacity)
            index = 0;
    } while (--probes > 0 && index != first);
    return sum;
}
