/* How a command writes a report. */
#ifndef ANALYZER_CLI_OUTPUT_H
#define ANALYZER_CLI_OUTPUT_H

#include "analyzer/cli/options.h"
#include "gmon/write/output.h"

/* Fails, with a GMON_ERROR_USAGE, if a report may not go to `path`: it is one of the call's inputs,
 * or gmon_output_check() refuses it. Call it before any long work. */
bool output_check_report(const struct cli_call *call, const char *path, GError **error);

/* Checks `path` likewise, and has `fill` write it whole or not at all. "-" is standard output. */
bool output_write_report(const struct cli_call *call, const char *path, gmon_file_filler *fill,
                         void *context, GError **error);

#endif
