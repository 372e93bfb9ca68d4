#include "runtime/core/bins.h"

#include "runtime/core/block.h"

enum { PROBES = 16, FIRST_SHIFT = 1, LAST_SHIFT = 8 * sizeof(uintptr_t) - 2 };

void arcprof_bins_init(struct arcprof_bins *bins, struct arcprof_bin_table *table,
                       uint32_t capacity, uint32_t rate)
{
    struct arcprof_table_block *head = &table->head;
    arcprof_block_begin(&head->block, sizeof *table + capacity * sizeof table->slots[0]);
    head->address_size = head->count_size = sizeof(uintptr_t);
    head->entry_size = sizeof table->slots[0];
    head->owner = rate;
    head->capacity = capacity;
    head->limit = capacity - capacity / 4;
    bins->table = table;
    arcprof_bins_clear(bins);
    arcprof_block_publish(&head->block, ARCPROF_BLOCK_BINS);
}

void arcprof_bins_clear(struct arcprof_bins *bins)
{
    struct arcprof_bin_table *table = bins->table;
    bins->unswept = bins->carried = 0;
    for (uint32_t i = 0; i < table->head.capacity; i++)
        table->slots[i].count = 0;
    table->head.used = 0;
    table->head.shift = FIRST_SHIFT;
}

/* Adds `entry` to its bin's slot or to a free one, and empties it; or else leaves it as it is.
 * Sweeping leaves holes, so the bin may well stand behind a free slot. */
static void arcprof_bins_move(struct arcprof_bin_table *table, struct arcprof_bin *entry)
{
    unsigned shift = table->head.shift;
    uintptr_t bin = entry->address >> shift, count = entry->count;
    uint32_t hash = (uint32_t)bin;
    struct arcprof_bin *target = NULL;
    for (unsigned probes = 0; probes < PROBES; probes++) {
        hash = (hash + 1) * ARCPROF_HASH_MULTIPLIER;
        struct arcprof_bin *slot = &table->slots[arcprof_slot_of_hash(hash, table->head.capacity)];
        if (slot->count == 0 || slot == entry) {
            target = target ? target : slot;
        } else if (slot->address >> shift == bin && slot->count <= UINTPTR_MAX - count) {
            target = slot;
            break;
        }
    }
    if (!target || target == entry)
        return;
    table->head.used += target->count == 0;
    target->address = entry->address;
    arcprof_order_stores();
    entry->count = 0;
    target->count += count;
}

void arcprof_bins_count(struct arcprof_bins *bins, uintptr_t pc)
{
    struct arcprof_table_block *head = &bins->table->head;
    struct arcprof_bin sample = {pc, bins->carried + 1};
    arcprof_bins_move(bins->table, &sample);
    bins->carried = (uint32_t)sample.count;
    bool full = sample.count != 0 || head->used > head->limit;
    if (full && bins->unswept == 0 && head->shift < LAST_SHIFT) {
        head->shift++;
        bins->unswept = head->capacity;
    }
}

void arcprof_bins_sweep(struct arcprof_bins *bins)
{
    if (bins->unswept == 0)
        return;
    struct arcprof_bin *entry = &bins->table->slots[--bins->unswept];
    if (entry->count == 0)
        return;
    arcprof_bins_move(bins->table, entry);
    bins->table->head.used -= entry->count == 0;
}
