/* A stable sort, linear in the count, of structs whose first member is a 64-bit key.
 * It is inline so that a caller with a constant `size` gets plain moves. */
#ifndef ANALYZER_BASE_RADIX_SORT_H
#define ANALYZER_BASE_RADIX_SORT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { RADIX_BITS = 8, RADIX_VALUES = 1 << RADIX_BITS };

static inline uint64_t radix_key(const char *items, size_t size, size_t index)
{
    uint64_t key;
    memcpy(&key, items + index * size, sizeof key);
    return key;
}

static inline void radix_pass(const char *from, char *to, uint32_t count, size_t size,
                              unsigned shift)
{
    uint32_t starts[RADIX_VALUES + 1] = {0};
    for (uint32_t i = 0; i < count; i++)
        starts[(radix_key(from, size, i) >> shift) % RADIX_VALUES + 1]++;
    for (unsigned digit = 1; digit < RADIX_VALUES; digit++)
        starts[digit] += starts[digit - 1];
    for (uint32_t i = 0; i < count; i++) {
        size_t slot = starts[(radix_key(from, size, i) >> shift) % RADIX_VALUES]++;
        memcpy(to + slot * size, from + i * size, size);
    }
}

static inline void radix_sort(void *items, uint32_t count, size_t size)
{
    uint64_t varying_bits = 0;
    bool sorted = true;
    for (uint32_t i = 1; i < count; i++) {
        uint64_t before = radix_key(items, size, i - 1), key = radix_key(items, size, i);
        varying_bits |= before ^ key;
        sorted &= before <= key;
    }
    if (sorted)
        return;

    g_autofree char *spare = g_malloc_n(count, size);
    char *from = items, *to = spare;
    for (unsigned shift = 0; shift < 64; shift += RADIX_BITS) {
        if ((varying_bits >> shift) % RADIX_VALUES == 0)
            continue;
        radix_pass(from, to, count, size, shift);
        char *filled = to;
        to = from;
        from = filled;
    }
    if (from == spare)
        memcpy(items, spare, count * size);
}

#endif
