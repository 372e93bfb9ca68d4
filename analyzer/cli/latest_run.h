/* Which profile to read when none is named. */
#ifndef ANALYZER_CLI_LATEST_RUN_H
#define ANALYZER_CLI_LATEST_RUN_H

#include "analyzer/symbols/image.h"

#define DEFAULT_PROFILE "gmon.out"
#define CLASSIC_PROFILE "mon.out"

/* Returns a new string: the path of the file that holds this executable's latest run, among
 * gmon.out and the live files of the current directory. If none holds a run of it, the result is
 * gmon.out, or NULL if that does not exist. A NULL executable stands for any. */
char *latest_run(const struct image *executable, const struct gmon_read_options *options,
                 GPtrArray *notices);

/* Reads a profile only to explain or to choose among inputs. Returns NULL unless `path` is a
 * regular file with a profile that these options suffice to read. */
struct gmon_profile *peek_at_profile(const char *path, const struct gmon_read_options *options);

#endif
