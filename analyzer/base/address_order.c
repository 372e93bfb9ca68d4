#include "analyzer/base/address_order.h"

#include "analyzer/base/radix_sort.h"

static size_t item_size(const GArray *items)
{
    return g_array_get_element_size((GArray *)items);
}

void address_sort(GArray *items)
{
    /* The largest arrays hold pairs of words, and a constant size lets the compiler move those. */
    enum { PAIR_SIZE = 2 * sizeof(uint64_t) };
    if (item_size(items) == PAIR_SIZE)
        radix_sort(items->data, items->len, PAIR_SIZE);
    else
        radix_sort(items->data, items->len, item_size(items));
}

uint32_t address_rank(const GArray *items, uint64_t address)
{
    if (items->len == 0)
        return 0;
    size_t size = item_size(items);
    uint32_t low = 0;
    for (uint32_t count = items->len; count > 1; count -= count / 2)
        low += radix_key(items->data, size, low + count / 2) <= address ? count / 2 : 0;
    return low + (radix_key(items->data, size, low) <= address);
}

uint32_t address_rank_before(const GArray *items, uint64_t address)
{
    return address > 0 ? address_rank(items, address - 1) : 0;
}

static uint64_t *last_at_or_before(const GArray *items, uint64_t address)
{
    uint32_t rank = address_rank(items, address);
    return rank > 0 ? (void *)(items->data + (rank - 1) * item_size(items)) : NULL;
}

void *address_find(const GArray *items, uint64_t address)
{
    uint64_t *start = last_at_or_before(items, address);
    return start && *start == address ? start : NULL;
}

void *address_find_range(const GArray *items, uint64_t address)
{
    uint64_t *bounds = last_at_or_before(items, address);
    return bounds && address < bounds[1] ? bounds : NULL;
}
