/* Starts and ends the sampling of each thread. A thread joins when it starts, or failing that at
 * its first call of the hook. Call these inside a guard. */
#ifndef RUNTIME_LINUX_SAMPLE_JOIN_H
#define RUNTIME_LINUX_SAMPLE_JOIN_H

#include "runtime/linux/sample/thread.h"

/* Sets up the rates, the signal handler and the ending of threads. Call it before the others. */
void arcprof_sampling_init(void);

/* Returns the sampler for a thread that is about to start, or NULL if it cannot have one. */
struct arcprof_sampler *arcprof_thread_prepare(void);

/* Starts to sample the calling thread, which owns `sampler` from now on. `start` is an address in
 * its start function, or 0. */
void arcprof_thread_join_with(uintptr_t start, struct arcprof_sampler *sampler);

/* Does both steps, unless the calling thread has joined. */
void arcprof_thread_join(uintptr_t start);

/* These make the thread that called fork() the main thread of the child. The first forgets the
 * parent's state. The second starts sampling, which can take a profile, so the child must have its
 * own place in the run by then. */
void arcprof_thread_follow_fork(void);
void arcprof_thread_start_in_child(void);

/* Stops every thread's samples for good, and gives the program its signals back. No other thread
 * may be inside a guard. */
void arcprof_sampling_withdraw(void);

#endif
