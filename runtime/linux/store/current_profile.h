/* The thread profile in which the calling thread records. Call these inside a guard. */
#ifndef RUNTIME_LINUX_CURRENT_PROFILE_H
#define RUNTIME_LINUX_CURRENT_PROFILE_H

#include "runtime/linux/store/thread_profile.h"

/* Describes the calling thread, before its first use of a thread profile. `start` is an address in
 * its start function, or 0 if that is unknown. A thread with a number may correct that later. */
void arcprof_current_profile_init(uintptr_t start, bool is_main);

/* Makes the thread that called fork() the main thread of the child, with no thread profile yet. */
void arcprof_current_profile_follow_fork(void);

/* Returns the calling thread's profile. The thread gets one on first use, and moves to another when
 * the loaded modules have changed so that the old one no longer fits; frame numbers are valid only
 * in the profile that they came from. Returns NULL before the run begins, or without memory. */
struct arcprof_thread_profile *arcprof_current_profile(void);

/* Returns the profile that the calling thread last used, or NULL. This needs no guard. */
struct arcprof_thread_profile *arcprof_current_profile_peek(void);

#endif
