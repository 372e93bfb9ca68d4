/* Sorting and searching arrays of structs whose first member is a 64-bit address. */
#ifndef ANALYZER_BASE_ADDRESS_ORDER_H
#define ANALYZER_BASE_ADDRESS_ORDER_H

#include <glib.h>
#include <stdint.h>

/* Stable, and linear in the length of the array. */
void address_sort(GArray *items);

/* These search a sorted array. */

/* How many items start at or before `address`. */
uint32_t address_rank(const GArray *items, uint64_t address);
/* How many items start before `address`. */
uint32_t address_rank_before(const GArray *items, uint64_t address);
/* The last item that starts exactly at `address`, or NULL. */
void *address_find(const GArray *items, uint64_t address);
/* The item that holds `address`, or NULL. The second member of each item must be its 64-bit end.
 * Where items overlap, only the last that starts at or before the address is considered. */
void *address_find_range(const GArray *items, uint64_t address);

#endif
