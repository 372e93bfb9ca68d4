/* Gets the runtime into the recorded command, or says why that cannot work. */
#ifndef ANALYZER_RECORD_PRELOAD_H
#define ANALYZER_RECORD_PRELOAD_H

#include "gmon/base/error.h"

/* The path of libarcprof.so, which the caller frees. */
char *record_find_runtime(GError **error);

/* Our environment, changed so that every process loads `runtime` and writes into `folder`. */
char **record_environment(const char *runtime, const char *folder);

/* Why the program at `path` will not load the runtime, and what to do; NULL if it will. */
const char *record_obstacle(const char *path);

#endif
