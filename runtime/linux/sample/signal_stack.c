#include "runtime/linux/sample/signal_stack.h"

#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/libc.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    FRAME_SIZE_KEY = 51, /* AT_MINSIGSTKSZ */
    USUAL_FRAME_SIZE = 4096,
    HANDLER_NEEDS = 3072,
};

static int change_stack(const stack_t *stack, stack_t *old)
{
    return (int)syscall(SYS_sigaltstack, stack, old);
}

/* A sample may interrupt a handler of the program, so there must be room for two frames. */
static bool is_large_enough(const stack_t *stack)
{
    size_t frame = getauxval(FRAME_SIZE_KEY);
    return !(stack->ss_flags & SS_DISABLE) &&
           stack->ss_size >= 2 * (frame ? frame : USUAL_FRAME_SIZE) + HANDLER_NEEDS;
}

void arcprof_signal_stack_offer(struct arcprof_workspace *workspace)
{
    stack_t stack;
    if (change_stack(NULL, &stack) != 0 || stack.ss_sp == workspace->signal_stack ||
        is_large_enough(&stack))
        return;
    workspace->programs_signal_stack = stack;
    stack = (stack_t){.ss_sp = workspace->signal_stack, .ss_size = sizeof workspace->signal_stack};
    change_stack(&stack, NULL);
}

bool arcprof_signal_stack_withdraw(const struct arcprof_workspace *workspace)
{
    stack_t stack;
    return change_stack(NULL, &stack) != 0 || stack.ss_sp != workspace->signal_stack ||
           change_stack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's declaration
ARCPROF_WRAPPER int sigaltstack(const stack_t *stack, stack_t *old)
{
    struct arcprof_workspace *workspace = arcprof_thread.workspace;
    if (!workspace)
        return change_stack(stack, old);
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    int result = change_stack(stack, old);
    if (result != 0) {
        guard.error = errno;
    } else if (old && old->ss_sp == workspace->signal_stack) {
        int in_use = old->ss_flags & SS_ONSTACK;
        *old = workspace->programs_signal_stack;
        old->ss_flags |= old->ss_sp ? in_use : 0;
    }
    arcprof_signal_stack_offer(workspace);
    arcprof_guard_leave(&guard);
    return result;
}
