/* The stacks on which a thread's signal handlers run.
 *
 * A thread near the end of its stack has no room for a signal frame, so samples are taken on an
 * alternate stack: the program's if that is large enough, and otherwise a small one of ours. The
 * program's SA_ONSTACK handlers must not suffer for it. Call these inside a guard. */
#ifndef RUNTIME_LINUX_SAMPLE_SIGNAL_STACK_H
#define RUNTIME_LINUX_SAMPLE_SIGNAL_STACK_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

struct arcprof_signal_stacks {
    stack_t small; /* borrowed; for samples */
    /* Mapped when a handler of the program first lands on the small stack. It is as large as the
     * stack that the handler would have had without us. */
    stack_t large;
    stack_t programs;         /* what the program has set, and believes that it has */
    size_t thread_stack_size; /* 0 for the size that RLIMIT_STACK gives */
};

/* The size that the small stack should have, in whole pages. */
size_t arcprof_small_signal_stack_size(bool is_space_limited);

/* Takes the calling thread's alternate stack as the program's, and chooses the one for samples. */
void arcprof_signal_stacks_install(struct arcprof_signal_stacks *stacks);

/* Puts the program's own stack back, and frees the large one. False if the thread is running on one
 * of ours, which must then stay. */
bool arcprof_signal_stacks_remove(struct arcprof_signal_stacks *stacks);

/* Does what sigaltstack() would do without us. Returns 0 or an errno. */
int arcprof_signal_stacks_change(struct arcprof_signal_stacks *stacks, const stack_t *stack,
                                 stack_t *old);

/* Call it in a signal handler, before one of the program's. If that will run on the program's
 * alternate stack, this makes samples use ours meanwhile. Returns true if it would run on our small
 * stack; the next signal then arrives on the large one, and the handler should be run from there.
 */
bool arcprof_signal_stacks_prepare(struct arcprof_signal_stacks *stacks, ucontext_t *context);

#endif
