/* Puts a finished profile at its path. It replaces the profile of an earlier run. The profile of a
 * run that overlapped this one, such as another MPI rank, is moved to PATH.PID instead. */
#ifndef RUNTIME_LINUX_REPLACE_H
#define RUNTIME_LINUX_REPLACE_H

#include "runtime/linux/store/output.h"
#include "runtime/linux/store/run_state.h"

/* Returns the version of the file that is at `path` now. */
struct arcprof_file_version arcprof_file_version(const char *path);

/* Hold the run's `writing` mutex. */
arcprof_output_installer arcprof_replace;

#endif
