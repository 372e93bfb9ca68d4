/* Gets the runtime into the recorded processes. */
#ifndef ANALYZER_RECORD_PRELOAD_H
#define ANALYZER_RECORD_PRELOAD_H

#include "gmon/base/error.h"

/* The environment variable that tells the runtime where to write. */
#define RECORD_OUTPUT_VARIABLE "ARCPROF_OUT"

/* Each program that starts is a run with a name of its own, RUN. The runtime keeps its profile in
 * the live file RUN.PID.live, and writes a finished profile RUN only if that file is not enough. */
#define RECORD_LIVE_SUFFIX ".live"

/* Where the runtime puts its file if the folder's file system is full or cannot be mapped safely.
 * It leaves a symbolic link in the folder. */
#define RECORD_SPARE_PLACE "/dev/shm"

/* Fails if this processor has no runtime, or none that counts calls when that is asked for. */
bool record_check_machine(bool counts_calls, GError **error);

/* The path of libarcprof.so, or of the one that also changes code. The caller frees it. */
char *record_find_runtime(bool counts_calls, GError **error);

/* Returns a copy of our environment in which every process loads `runtime` and writes its profile
 * into `folder`. The caller frees it with g_strfreev(). */
char **record_environment(const char *runtime, const char *folder);

#endif
