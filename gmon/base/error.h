/* Errors and notices. gmon/ and the analyzer return both to analyzer/cli/, which prints them. */
#ifndef GMON_ERROR_H
#define GMON_ERROR_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define GMON_ERROR g_quark_from_static_string("arcprof")

enum gmon_error_code {
    GMON_ERROR_INPUT,
    GMON_ERROR_CUT,    /* a file ends early; what came before the cut was read */
    GMON_ERROR_FORMAT, /* not a kind of file that the reader knows */
    GMON_ERROR_USAGE,
};

/* Each sets `error` and returns false. A message names the file and says what to do. */
bool gmon_fail(GError **error, enum gmon_error_code code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* "PATH: DOING: the text of errno" */
bool gmon_fail_errno(GError **error, const char *path, const char *doing);

/* Appends a sentence for stderr to an array made by gmon_notices_new(), unless it is there already.
 * `notices` may be NULL. */
void gmon_notice(GPtrArray *notices, const char *format, ...) G_GNUC_PRINTF(2, 3);
GPtrArray *gmon_notices_new(void);

#endif
