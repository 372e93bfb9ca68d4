#include "analyzer/base/address_order.h"

#include "analyzer/base/radix_sort.h"

void address_sort(GArray *items)
{
    radix_sort(items->data, items->len, g_array_get_element_size(items));
}

uint32_t address_rank(GArray *items, uint64_t address)
{
    if (items->len == 0)
        return 0;
    size_t size = g_array_get_element_size(items);
    uint32_t low = 0;
    for (uint32_t count = items->len; count > 1; count -= count / 2)
        low += radix_key(items->data, size, low + count / 2) <= address ? count / 2 : 0;
    return low + (radix_key(items->data, size, low) <= address);
}
