/* A run: the processes that record into one arena, and write one profile from it. */
#ifndef RUNTIME_LINUX_RUN_H
#define RUNTIME_LINUX_RUN_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Tells one writing of a file from another. All zero for no file. */
struct arcprof_file_version {
    uint64_t inode, modified_ns;
};

/* In the arena. */
struct arcprof_shared_run {
    uint64_t began_ns; /* on the monotonic clock */
    uint32_t first_pid;
    atomic_uint profile_count, child_count;
    pthread_mutex_t writing;
    bool complete;                           /* the last process has written the profile */
    struct arcprof_file_version replaceable; /* the profile of an earlier run, or our own */
};

/* NULL until the run begins. */
extern struct arcprof_shared_run *_Atomic arcprof_run;

/* 0 in the first process of the run; forked ones count up. */
extern uint32_t arcprof_process;

/* Call these inside a guard. */

/* Begins the run unless it has begun. False if there is no memory for one. */
bool arcprof_run_begin(void);

/* Joins the parent's run after fork(), or begins another if each process has its own profile. */
void arcprof_run_follow_fork(void);

/* Writes the profile so far. */
bool arcprof_run_dump(void);

/* Stops recording in this process, and writes the profile if that is its duty. */
void arcprof_run_finish(void);

/* Records again. After arcprof_run_finish() there may be no live file, but exit writes the profile.
 */
void arcprof_run_resume(void);
bool arcprof_run_is_finished(void);

/* Forgets what this process has recorded, or in the first process what all have. */
void arcprof_run_reset(void);

void arcprof_run_update_elapsed(void);

/* These need no guard. */
void arcprof_run_lose_call(void);
void arcprof_run_lose_sample(void);

#endif
