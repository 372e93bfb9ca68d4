/* Readers of the executable formats other than ELF. Each fills in an empty object. */
#ifndef ANALYZER_SYMBOLS_COFF_H
#define ANALYZER_SYMBOLS_COFF_H

#include "analyzer/symbols/object/object.h"

/* Plain COFF, COFF behind a DJGPP stub, and PE. If the file has DWARF, `*dwarf` is set to an ELF
 * image that holds it, which the caller owns. */
bool coff_is_file(const struct gmon_cursor *file);
bool coff_read(struct object *object, struct gmon_cursor *file, GBytes **dwarf, GError **error);

bool lout_is_file(const struct gmon_cursor *file);
bool lout_read(struct object *object, struct gmon_cursor *file, GError **error);

#endif
