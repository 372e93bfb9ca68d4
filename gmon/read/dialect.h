/* A tagged gmon.out does not state its word size. OpenOCD may also write 32-bit addresses for a
 * 64-bit target, little-endian bins for a big-endian one, and CR LF for LF. This module finds the
 * combination under which a file parses to its end. */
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
/* Call it after a failure of gmon_dialect_find() too. */
void gmon_dialect_clear(struct gmon_dialect *dialect);

#endif
