/* Names the stubs through which a module calls other modules, as in "strlen@plt". */
#ifndef ANALYZER_SYMBOLS_PLT_H
#define ANALYZER_SYMBOLS_PLT_H

#include "analyzer/symbols/elf/elf_file.h"

/* Appends a symbol for each stub to `object`, which was read from `file`. */
void plt_add_stubs(const struct elf_file *file, struct object *object);

/* Returns a new array with a struct address_range for each section of stubs. */
GArray *plt_ranges(const struct elf_file *file);

#endif
