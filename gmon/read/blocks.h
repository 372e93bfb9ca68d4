/* Decodes the blocks of an arena or of a carrier stream. */
#ifndef GMON_READ_BLOCKS_H
#define GMON_READ_BLOCKS_H

#include "gmon/base/cursor.h"
#include "gmon/base/file.h"
#include "gmon/model/catalog.h"

/* Adds the blocks between the cursor and its end to the catalog's profile. They may be changing
 * under the reader. `file` is what the cursor reads, or NULL if that is no file. After a
 * GMON_ERROR_CUT the blocks before the cut have been added. */
bool gmon_read_blocks(struct gmon_catalog *catalog, struct gmon_cursor *cursor, unsigned version,
                      const struct gmon_file *file, GError **error);

/* Fails if `version`, found at `offset`, is not one that this release knows. */
bool gmon_check_format_version(const struct gmon_cursor *cursor, size_t offset, unsigned version,
                               GError **error);

#endif
