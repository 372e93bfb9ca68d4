/* A tagged gmon.out states no word size, and OpenOCD's break the format in three ways. This finds
 * the reading under which a file is whole. */
#ifndef GMON_READ_DIALECT_H
#define GMON_READ_DIALECT_H

#include "gmon/read/formats.h"
#include "gmon/read/records.h"

struct gmon_dialect {
    struct gmon_cursor cursor; /* at the first record */
    struct gmon_survey survey;
    GByteArray *stream;   /* the carriers' payload */
    GByteArray *repaired; /* what the cursor reads, if the file was written in text mode */
    bool bins_big_endian;
};

bool gmon_dialect_find(struct gmon_dialect *dialect, const struct gmon_input *input,
                       GError **error);
/* Also after a failure. */
void gmon_dialect_clear(struct gmon_dialect *dialect);

#endif
