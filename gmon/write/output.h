/* The check that every output passes before it replaces an existing file. */
#ifndef GMON_WRITE_OUTPUT_H
#define GMON_WRITE_OUTPUT_H

#include "gmon/base/file.h"

enum gmon_output_kind {
    /* A gmon.out or a .gcda file. It may replace a profile of any form. */
    GMON_OUTPUT_PROFILE,
    /* A report in any format. It may replace text that is not source code, or a gzipped file. */
    GMON_OUTPUT_REPORT,
};

/* Fails, with a GMON_ERROR_USAGE, if `path` is a regular file that an output of this kind may not
 * replace. Anything may replace an empty file. */
bool gmon_output_check(const char *path, enum gmon_output_kind kind, GError **error);

/* gmon_output_check(), and then gmon_file_save(). */
bool gmon_output_save(const char *path, enum gmon_output_kind kind, gmon_file_filler *fill,
                      void *context, GError **error);

#endif
