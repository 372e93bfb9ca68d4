/* What a file is, by its first bytes. */
#ifndef ANALYZER_CLI_FILE_KIND_H
#define ANALYZER_CLI_FILE_KIND_H

#include "gmon/base/error.h"

bool file_is_script(const char *path);

/* "-o app gmon.out" is an easy slip for those used to "gprof -s app gmon.out". Fails, with a
 * GMON_ERROR_USAGE, if writing `output` would replace an ELF file. */
bool output_spares_executables(const char *output, GError **error);

#endif
