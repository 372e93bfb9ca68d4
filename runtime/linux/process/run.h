/* Begins and ends a run (see store/run_state.h), and writes its profile. */
#ifndef RUNTIME_LINUX_RUN_H
#define RUNTIME_LINUX_RUN_H

#include "runtime/linux/store/run_state.h"

/* Call these inside a guard. */

/* Begins the run unless it has begun. False if there is no memory for one. */
bool arcprof_run_begin(void);

/* Joins the parent's run after fork(), or begins another if each process has its own profile. */
void arcprof_run_follow_fork(void);

/* Writes the profile so far. On failure it says why, and returns false. */
bool arcprof_run_dump(void);

/* Stops recording in this process, and writes the profile if it is the first or the last. */
void arcprof_run_finish(void);

/* Starts recording again. After arcprof_run_finish() the live file may be gone, but exit still
 * writes the profile. */
void arcprof_run_resume(void);
bool arcprof_run_is_finished(void);

/* Forgets what this process has recorded. The first process forgets what all have recorded. */
void arcprof_run_reset(void);

/* Call this just before the process installs a seccomp filter that forbids our system calls. It
 * sets aside room in the live file, so that calls can be counted with no system call. */
void arcprof_run_prepare_for_sandbox(void);

#endif
