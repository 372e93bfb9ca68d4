/* Compares the ids of modules. An id is lower-case hex, as in struct gmon_module: a linker's build
 * id, or a code id (see gmon/format/code_id_format.h). */
#ifndef GMON_MODULE_ID_H
#define GMON_MODULE_ID_H

#include <stdbool.h>

/* `id` may be NULL. */
bool gmon_is_code_id(const char *id);

/* True if `recorded`, which a run stored, belongs to the file whose id is `of_file`. A code id may
 * differ from the file's by a debugger's breakpoints. */
bool gmon_id_matches_file(const char *recorded, const char *of_file);

/* True if two runs' ids may be of one build. */
bool gmon_ids_match(const char *first, const char *second);

#endif
