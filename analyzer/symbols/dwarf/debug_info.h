/* An image's DWARF. Each part of each compilation unit is read when an address first needs it. */
#ifndef ANALYZER_SYMBOLS_DEBUG_INFO_H
#define ANALYZER_SYMBOLS_DEBUG_INFO_H

#include "analyzer/symbols/dwarf/line_table.h"
#include "analyzer/symbols/elf/debug_file.h"

#include <elfutils/libdw.h>

struct debug_unit {
    Dwarf_Die die;     /* with split DWARF, the skeleton */
    Dwarf_Die entries; /* see debug_unit_entries() */
    struct line_table *lines;
    struct unit_functions *functions; /* debug_functions.c makes it, and sets the next field */
    GDestroyNotify free_functions;
};

/* What the debug information is read from. All of it is borrowed. */
struct debug_source {
    const char *path;            /* of the image, for notices */
    const struct elf_file *file; /* the image's own file, or its debug file */
    struct object *object;       /* paths are kept in its strings */
    const struct symbol_table *symbols;
    struct debug_search search;
};

/* A file without DWARF gives debug information that has no units. */
struct debug_info *debug_info_new(struct debug_source source);
void debug_info_free(struct debug_info *info);

/* The unit whose code holds `address`, or NULL. */
struct debug_unit *debug_unit_at(struct debug_info *info, uint64_t address);

/* The root of the unit's entries, which split DWARF keeps in another file. */
Dwarf_Die *debug_unit_entries(struct debug_info *info, struct debug_unit *unit);
struct line_table *debug_unit_lines(struct debug_info *info, struct debug_unit *unit);

/* The position given by a file and a line attribute of `die`, or of its origin, seen from `unit`.
 */
struct source_position debug_die_position(struct debug_info *info, struct debug_unit *unit,
                                          Dwarf_Die *die, unsigned file_attribute,
                                          unsigned line_attribute);
/* A function's mangled name, or NULL. */
const char *debug_die_linkage_name(Dwarf_Die *die);
/* A function's mangled name, or else its plain name, or NULL. */
const char *debug_die_name(Dwarf_Die *die);

/* debug_range_is_live() for this image. */
bool debug_info_has_code(const struct debug_info *info, uint64_t start, uint64_t end);

/* The MD5 sum that the compiler recorded for a path that line_table_file() gives, or NULL. */
const uint8_t *debug_info_source_md5(struct debug_info *info, const char *path);

#endif
