/* The state that the processes of a run share. A run is a process and the children that it forks.
 * They record into one arena, and write one profile from it. */
#ifndef RUNTIME_LINUX_RUN_STATE_H
#define RUNTIME_LINUX_RUN_STATE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Tells one version of a file from another. It is all zero if there is no file. */
struct arcprof_file_version {
    uint64_t inode, modified_ns;
};

/* This lies in the arena, in a block that readers skip. */
struct arcprof_run_state {
    uint64_t began_ns; /* on the monotonic clock */
    uint32_t first_pid;
    uint32_t rate; /* the weight that stands for one second in a frame */
    uint32_t rank; /* as in struct arcprof_thread_block */
    atomic_uint profile_count, child_count;
    atomic_uint numbered_threads; /* not counting main threads */
    atomic_bool first_has_ended;
    pthread_mutex_t recording_module;        /* held by a process that is adding a MODULE block */
    pthread_mutex_t writing;                 /* held by the process that is writing the profile */
    bool complete;                           /* the last process has written the profile */
    struct arcprof_file_version replaceable; /* the profile of an earlier run, or our own */
};

/* NULL until the run begins. */
extern struct arcprof_run_state *_Atomic arcprof_run;

/* The number of this process in its run: 0 for the first, and forked ones count up from 1. */
extern uint32_t arcprof_process;

/* The id of this process, or 0 if it was forked in a sandbox, where it may not ask. */
extern uint32_t arcprof_pid;

/* Takes one of the run's mutexes. A holder that has been stopped, by a debugger say, must not hold
 * up the others for ever, so this returns false after some seconds, and sooner in a sandbox. */
bool arcprof_run_lock(pthread_mutex_t *mutex);

/* True unless taking a mutex may need a system call that is forbidden. */
bool arcprof_run_may_use_mutexes(void);

/* Stores the time since the run began in the arena's RUN block. */
void arcprof_run_update_elapsed(void);

/* These count a call or a sample that could not be recorded. They need no guard. */
void arcprof_run_lose_call(void);
void arcprof_run_lose_sample(void);

#endif
