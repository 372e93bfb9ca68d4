/* The arithmetic of profil(): from an address to a bin of the caller's buffer. Freestanding. */
#ifndef RUNTIME_CLASSIC_REGION_H
#define RUNTIME_CLASSIC_REGION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct arcprof_region {
    void *bins;
    size_t bin_count;
    uintptr_t offset;
    uint32_t scale; /* 16.16 fixed point */
    bool wide;      /* bins are 32 bits, not 16 */
};

/* (pc - offset) / bin size * scale / 65536, or `bin_count` if that is no bin of the region.
 * The product is taken in 16-bit parts: it needs more than a word, and small processors have no
 * wider multiplication. */
static inline size_t arcprof_region_bin(const struct arcprof_region *region, uintptr_t pc)
{
    uintptr_t steps = (pc - region->offset) >> (region->wide ? 2 : 1);
    uintptr_t high = steps >> 16, low = steps & 0xffff;
    uintptr_t whole = region->scale >> 16, fraction = region->scale & 0xffff;
    uintptr_t index = high * fraction + (low * fraction >> 16);
    if (pc < region->offset || high * whole > UINTPTR_MAX >> 16 ||
        __builtin_add_overflow(index, high * whole << 16, &index) ||
        __builtin_add_overflow(index, low * whole, &index) || index >= region->bin_count)
        return region->bin_count;
    return index;
}

static inline uint32_t arcprof_add_up_to(uint32_t most, uint32_t count, unsigned ticks)
{
    return ticks > most - count ? most : count + ticks;
}

/* Adds to the bin that holds `pc`, which saturates. False if there is none. */
static inline bool arcprof_region_count(const struct arcprof_region *region, uintptr_t pc,
                                        unsigned ticks)
{
    size_t index = arcprof_region_bin(region, pc);
    if (index == region->bin_count)
        return false;
    if (region->wide) {
        uint32_t *bin = (uint32_t *)region->bins + index;
        *bin = arcprof_add_up_to(UINT32_MAX, *bin, ticks);
    } else {
        uint16_t *bin = (uint16_t *)region->bins + index;
        *bin = (uint16_t)arcprof_add_up_to(UINT16_MAX, *bin, ticks);
    }
    return true;
}

#endif
