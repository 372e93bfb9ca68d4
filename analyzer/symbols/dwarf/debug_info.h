/* An image's DWARF. Each part of each compilation unit is read when an address first needs it. */
#ifndef ANALYZER_SYMBOLS_DEBUG_INFO_H
#define ANALYZER_SYMBOLS_DEBUG_INFO_H

#include "analyzer/symbols/dwarf/line_table.h"

#include <elfutils/libdw.h>

struct debug_unit {
    Dwarf_Die die;     /* with split DWARF, the skeleton */
    Dwarf_Die entries; /* see debug_unit_entries() */
    struct line_table *lines;
    struct unit_functions *functions;
};

struct debug_info;
void debug_info_free(struct debug_info *info);

/* The unit whose code holds `address`, or NULL. */
struct debug_unit *debug_unit_at(struct image *image, uint64_t address);

/* The root of the unit's entries, which split DWARF keeps in another file. */
Dwarf_Die *debug_unit_entries(struct image *image, struct debug_unit *unit);
struct line_table *debug_unit_lines(struct image *image, struct debug_unit *unit);

/* The place named by a file and a line attribute of `die`, or of its origin, seen from `unit`. */
struct source_position debug_die_position(struct image *image, struct debug_unit *unit,
                                          Dwarf_Die *die, unsigned file_attribute,
                                          unsigned line_attribute);
/* A function's mangled name, or NULL. */
const char *debug_die_linkage_name(Dwarf_Die *die);
/* That, else its plain name, else NULL. */
const char *debug_die_name(Dwarf_Die *die);

/* False for the ranges of functions that the linker dropped, which it leaves at address 0. */
bool debug_range_is_live(const struct image *image, uint64_t start, uint64_t end);

#endif
