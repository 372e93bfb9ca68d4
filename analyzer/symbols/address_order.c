#include "analyzer/symbols/address_order.h"

#include <stdbool.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGIT_VALUES = 1 << DIGIT_BITS };

static uint64_t address_of(const char *items, size_t size, size_t index)
{
    uint64_t address;
    memcpy(&address, items + index * size, sizeof address);
    return address;
}

static void sort_by_digit(const char *from, char *to, size_t count, size_t size, unsigned shift)
{
    size_t starts[DIGIT_VALUES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(address_of(from, size, i) >> shift) % DIGIT_VALUES + 1]++;
    for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++) {
        size_t place = starts[(address_of(from, size, i) >> shift) % DIGIT_VALUES]++;
        memcpy(to + place * size, from + i * size, size);
    }
}

void address_sort(GArray *items)
{
    size_t count = items->len, size = g_array_get_element_size(items);
    uint64_t varying_bits = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        uint64_t before = address_of(items->data, size, i - 1);
        uint64_t address = address_of(items->data, size, i);
        varying_bits |= before ^ address;
        sorted &= before <= address;
    }
    if (sorted)
        return;

    g_autofree char *spare = g_malloc_n(count, size);
    char *from = items->data, *to = spare;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying_bits >> shift) % DIGIT_VALUES == 0)
            continue;
        sort_by_digit(from, to, count, size, shift);
        char *filled = to;
        to = from;
        from = filled;
    }
    if (from == spare)
        memcpy(items->data, spare, count * size);
}

uint32_t address_rank(GArray *items, uint64_t address)
{
    if (items->len == 0)
        return 0;
    size_t size = g_array_get_element_size(items);
    uint32_t low = 0;
    for (uint32_t count = items->len; count > 1; count -= count / 2)
        low += address_of(items->data, size, low + count / 2) <= address ? count / 2 : 0;
    return low + (address_of(items->data, size, low) <= address);
}
