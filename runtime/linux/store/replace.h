/* A profile replaces that of an earlier run. That of a run which overlapped this one, such as
 * another MPI rank, is moved to PATH.PID instead. */
#ifndef RUNTIME_LINUX_REPLACE_H
#define RUNTIME_LINUX_REPLACE_H

#include "runtime/linux/store/output.h"
#include "runtime/linux/store/run_state.h"

struct arcprof_file_version arcprof_file_version(const char *path);

arcprof_output_installer arcprof_replace;

#endif
