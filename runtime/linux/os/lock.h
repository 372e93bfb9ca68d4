/* Locks that a signal handler may take. */
#ifndef RUNTIME_LINUX_LOCK_H
#define RUNTIME_LINUX_LOCK_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A lock among the threads of a process, free while it is 0. Hold it only with signals blocked. */
void arcprof_lock(atomic_int *lock);
void arcprof_unlock(atomic_int *lock);

/* A mutex in memory that processes share. It comes free when its owner dies, in whatever way. */
void arcprof_mutex_init(pthread_mutex_t *mutex);
bool arcprof_mutex_try(pthread_mutex_t *mutex);

/* Lets other threads run, even those of lower priority. */
void arcprof_pause(void);

#endif
