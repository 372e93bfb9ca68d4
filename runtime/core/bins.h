/* Samples in a hashed table whose size need not depend on the size or the place of the code.
 *
 * A bin starts as one instruction. When no slot is free, a sample joins a bin that is near and has
 * few samples, and so widens it. Hot instructions keep bins of their own. A bin's address is that
 * of one of its samples, picked at random, so that every function's count is right on average. Bins
 * of one even width would instead hand a hot function's time to its neighbours. */
#ifndef RUNTIME_CORE_BINS_H
#define RUNTIME_CORE_BINS_H

#include "gmon/format/arena_format.h"

#define ARCPROF_HASH_MULTIPLIER 0x9E3779B1u
#define ARCPROF_MAX_SLOTS 65536u
#define ARCPROF_BIN_SHIFT 1 /* addresses are kept to 2 bytes */

struct arcprof_bin {
    uintptr_t address;
    uintptr_t count; /* stored last; a bin that cannot count further goes on in another slot */
};

struct arcprof_bin_table {
    struct arcprof_table_block head;
    struct arcprof_bin slots[];
};

/* Spreads a hash over at most ARCPROF_MAX_SLOTS slots, without a division or a wide product. */
static inline uint32_t arcprof_slot_of_hash(uint32_t hash, uint32_t slots)
{
    return (hash >> 16) * slots >> 16;
}

/* Returns true with a probability of 1 / `count`, without a division. */
static inline bool arcprof_one_in(uintptr_t count, uint32_t random)
{
#ifdef __thumb2__ /* It has a wide product, which takes less flash. */
    return (uint64_t)random * count >> 32 == 0;
#else
    for (; count >= 1 << 10; count >>= 1, random <<= 1)
        if (random >> 31)
            return false;
    return (random >> 10) * count < 1 << 22;
#endif
}

/* Lays a table of `capacity` slots over zeroed memory and publishes it. */
void arcprof_bins_init(struct arcprof_bin_table *table, uint32_t capacity, uint32_t rate);

/* Counts a sample, looking at 16 slots at most. If it has to share a bin, the variance that this
 * adds goes into run->bin_variance. `random` is a fresh random number, whose high bits matter. */
void arcprof_bins_count(struct arcprof_bin_table *table, struct arcprof_run_block *run,
                        uintptr_t pc, uint32_t random);

/* Returns the number of samples in the `size` bytes from `start`. `size` is a power of two up to
 * 32, and `start` a multiple of it. It looks at 16 slots at most. */
uintptr_t arcprof_bins_sum(const struct arcprof_bin_table *table, uintptr_t start, uintptr_t size);

#endif
