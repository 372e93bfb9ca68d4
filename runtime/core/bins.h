/* Samples in a hashed table of bins, which double their width whenever it fills, so its size need
 * not depend on the size or the place of the code. No operation looks at more than a few slots:
 * after a widening, the caller moves the old entries together one at a time. */
#ifndef RUNTIME_CORE_BINS_H
#define RUNTIME_CORE_BINS_H

#include "gmon/arena_format.h"

#include <stdbool.h>

#define ARCPROF_HASH_MULTIPLIER 0x9E3779B1u
#define ARCPROF_MAX_SLOTS 65536u

struct arcprof_bin {
    uintptr_t address;
    uintptr_t count; /* stored last; a bin that cannot count further goes on in another slot */
};

struct arcprof_bin_table {
    struct arcprof_table_block head;
    struct arcprof_bin slots[];
};

struct arcprof_bins {
    struct arcprof_bin_table *table;
    uint32_t unswept; /* slots below this one may still be placed for the last width */
    uint32_t carried; /* samples that found no room: the next one stands for them too */
};

/* Spreads a hash over at most ARCPROF_MAX_SLOTS slots, without a division or a wide product. */
static inline uint32_t arcprof_slot_of_hash(uint32_t hash, uint32_t slots)
{
    return (hash >> 16) * slots >> 16;
}

/* Lays a table of `capacity` slots over zeroed memory and publishes it. */
void arcprof_bins_init(struct arcprof_bins *bins, struct arcprof_bin_table *table,
                       uint32_t capacity, uint32_t rate);
void arcprof_bins_clear(struct arcprof_bins *bins);

void arcprof_bins_count(struct arcprof_bins *bins, uintptr_t pc);

/* Moves one entry on, if `unswept` is not 0. Call it a few times for each sample. */
void arcprof_bins_sweep(struct arcprof_bins *bins);
#define ARCPROF_SWEEPS_PER_SAMPLE 8

#endif
