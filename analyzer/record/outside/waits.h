/* Looks at what a thread is waiting for, and where.
 *
 * /proc/PID/task/TID/syscall gives a blocked thread's system call, SP and PC, and its stack stands
 * still while it is read. The thread is neither stopped nor sent a signal, so no wait ends early.
 */
#ifndef ANALYZER_RECORD_OUTSIDE_WAITS_H
#define ANALYZER_RECORD_OUTSIDE_WAITS_H

#include "analyzer/record/outside/tasks.h"

/* True if this kernel counts the time that each thread waits for a CPU. */
bool waits_kernel_has_counts(void);

/* Reads the kernel's counts for a look, if it `has_counts`. Returns false if the thread is gone. */
bool waits_read_counts(struct watched_thread *thread, struct thread_look *look);

/* Sets the look's wait, or the thread's `has_ended`. */
void waits_find(struct tasks *tasks, struct watched_thread *thread, struct thread_look *look);

#endif
