/* Sorting and searching arrays of structs whose first member is a 64-bit address. */
#ifndef ANALYZER_BASE_ADDRESS_ORDER_H
#define ANALYZER_BASE_ADDRESS_ORDER_H

#include <glib.h>
#include <stdint.h>

/* Stable, and linear in the length of the array. */
void address_sort(GArray *items);

/* How many items of a sorted array start at or before `address`. */
uint32_t address_rank(GArray *items, uint64_t address);

#endif
