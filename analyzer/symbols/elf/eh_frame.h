/* Finds the functions of a file from its unwind table, which `strip` leaves in place. */
#ifndef ANALYZER_SYMBOLS_EH_FRAME_H
#define ANALYZER_SYMBOLS_EH_FRAME_H

#include "analyzer/symbols/elf/elf_file.h"

/* Returns a new array of struct address_range, as image_function_ranges() describes it. `object`
 * was read from `file`. A damaged table gives the entries that come before the damage. */
GArray *eh_frame_functions(const struct elf_file *file, const struct object *object);

/* Returns the range of every entry, in the order of the table. */
GArray *eh_frame_entries(const struct elf_file *file, struct gmon_target target);

#endif
