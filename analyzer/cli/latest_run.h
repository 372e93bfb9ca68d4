/* Which profile to read when none is named. */
#ifndef ANALYZER_CLI_LATEST_RUN_H
#define ANALYZER_CLI_LATEST_RUN_H

#include "analyzer/symbols/image.h"

#define DEFAULT_PROFILE "gmon.out"

/* Of gmon.out and the live files in the current directory, the one with this executable's latest
 * run; else gmon.out; NULL if that does not exist. A NULL executable stands for any. */
char *latest_run(const struct image *executable, const struct gmon_read_options *options,
                 GPtrArray *notices);

#endif
