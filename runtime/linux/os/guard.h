/* Keeps the runtime's own work from the program: from its handlers, its errno and its counts. */
#ifndef RUNTIME_LINUX_GUARD_H
#define RUNTIME_LINUX_GUARD_H

#include "runtime/linux/os/system.h"

/* A signal mask as the kernel has it. */
struct arcprof_mask {
    unsigned long words[8 / sizeof(long)];
};

/* What the runtime blocks while it works. Blocking a signal that would have been ignored makes the
 * kernel wake another thread with it, so those are left out until the program handles them. */
extern struct arcprof_mask arcprof_blocked;

/* Brackets the runtime's own work. Inside, signals are blocked, the thread cannot be cancelled, and
 * calls that reach the hook are ours (into a program's own memcpy(), say) and are not counted.
 * Leaving restores errno. Guards nest. */
struct arcprof_guard {
    struct arcprof_mask mask;
    int error, cancel_state;
};

/* The calling thread's outermost guard, or NULL. Its mask is the one that leaving will set. */
extern ARCPROF_THREAD_LOCAL struct arcprof_guard *arcprof_current_guard;

void arcprof_guard_enter(struct arcprof_guard *guard);
void arcprof_guard_leave(const struct arcprof_guard *guard);

#endif
