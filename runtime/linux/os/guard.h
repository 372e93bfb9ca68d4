/* Keeps the runtime's own work from the program: from its handlers, its errno and its counts. */
#ifndef RUNTIME_LINUX_OS_GUARD_H
#define RUNTIME_LINUX_OS_GUARD_H

#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"

/* A signal mask as the kernel has it. */
struct arcprof_mask {
    unsigned long words[8 / sizeof(long)];
};

static inline bool arcprof_mask_has(const struct arcprof_mask *mask, int number)
{
    unsigned bit = (unsigned)number - 1, word_bits = 8 * sizeof(long);
    return mask->words[bit / word_bits] >> bit % word_bits & 1;
}

static inline void arcprof_mask_set(struct arcprof_mask *mask, int number, bool blocked)
{
    unsigned bit = (unsigned)number - 1, word_bits = 8 * sizeof(long);
    unsigned long *word = &mask->words[bit / word_bits], value = 1UL << bit % word_bits;
    *word = blocked ? *word | value : *word & ~value;
}

/* Like sigprocmask(), but for the C library's own signals too. It leaves errno alone. */
void arcprof_mask_change(int how, const struct arcprof_mask *mask, struct arcprof_mask *old);

/* The signals that the runtime blocks while it works. Blocking a signal that would have been
 * ignored makes the kernel wake another thread with it, so those are left out until the program
 * handles them. */
extern struct arcprof_mask arcprof_blocked;

/* Brackets the runtime's own work. Inside, signals are blocked, the thread cannot be cancelled, and
 * calls that reach the hook are ours (into a program's own memcpy(), say) and are not counted.
 * Leaving restores errno. Guards nest. In a sandbox a guard cannot block signals. */
struct arcprof_guard {
    struct arcprof_mask mask; /* the program's, which leaving restores */
    int error, cancel_state, cancel_type;
    bool blocks_signals, disables_cancellation;
};

/* The calling thread's outermost guard, or NULL. */
extern ARCPROF_THREAD_LOCAL struct arcprof_guard *arcprof_current_guard;

void arcprof_guard_enter(struct arcprof_guard *guard);
/* For a signal handler, which must not change whether its thread can be cancelled: a request that
 * came meanwhile would send no signal, and would then be lost or carried out on our signal stack.
 * With signals blocked the request just waits, as long as the handler calls no cancellation point.
 */
void arcprof_guard_enter_in_handler(struct arcprof_guard *guard);
void arcprof_guard_leave(const struct arcprof_guard *guard);

/* Sets arcprof_sandboxed, and waits until no other thread is in a guard that it entered before,
 * where it might still make a system call. Call it inside a guard. */
void arcprof_guards_enter_sandbox(void);

#endif
