/* Sees the program set its handlers, signal masks and alternate stacks. */
#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/libc.h"
#include "runtime/linux/os/patcher.h"
#include "runtime/linux/os/system_call.h"
#include "runtime/linux/process/startup.h"
#include "runtime/linux/sample/program_handlers.h"
#include "runtime/linux/sample/sources.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

enum { FIRST_LIBRARY_SIGNAL = 32, LAST_LIBRARY_SIGNAL = 34 };

/* A child of vfork() must leave our memory alone, since that is its parent's. */
static bool is_vfork_child(void)
{
    return arcprof_gate.active && !arcprof_is_own_process();
}

static int keep_or_pass(int number, const struct sigaction *action, struct sigaction *old)
{
    return arcprof_handlers_must_keep(number, action) && !is_vfork_child()
               ? arcprof_handlers_keep_action(number, action, old)
               : arcprof_handlers_pass_action(number, action, old);
}

static bool may_come_from_stub(int number)
{
    return arcprof_patcher &&
           (number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL);
}

static int change_action(int number, const struct sigaction *action, struct sigaction *old)
{
    return may_come_from_stub(number)
               ? arcprof_patcher->change_fault_action(number, action, old, keep_or_pass)
               : keep_or_pass(number, action, old);
}

static sighandler_t change_handler(int number, sighandler_t handler, unsigned flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags}, old;
    return change_action(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

__attribute__((noinline)) static void leave_usual_signal(void)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    struct arcprof_sampler *sampler = arcprof_thread.sampler;
    if (!arcprof_is_sandboxed() && sampler->sources.signal == ARCPROF_USUAL_SIGNAL &&
        arcprof_is_own_process())
        arcprof_sources_leave_usual_signal(sampler);
    arcprof_guard_leave(&guard);
}

/* Returns 0 or an errno, and leaves errno alone. */
ARCPROF_FOR_PROGRAM static int change_mask(int how, const sigset_t *set, sigset_t *old)
{
    struct arcprof_mask mask;
    if (set) {
        memcpy(&mask, set, sizeof mask);
        /* The C library needs these for cancellation and setuid(), so nobody may block them. */
        for (int number = FIRST_LIBRARY_SIGNAL; number <= LAST_LIBRARY_SIGNAL; number++)
            if (arcprof_mask_has(&mask, number) && number < SIGRTMIN)
                arcprof_mask_set(&mask, number, false);
        const struct arcprof_sampler *sampler = arcprof_thread.sampler;
        if (how != SIG_UNBLOCK && arcprof_mask_has(&mask, ARCPROF_USUAL_SIGNAL) && sampler &&
            sampler->sources.signal == ARCPROF_USUAL_SIGNAL)
            leave_usual_signal();
    }
    return (int)-arcprof_system_call(
        SYS_rt_sigprocmask, (const long[6]){how, set ? (long)&mask : 0, (long)old, sizeof mask});
}

static int with_errno(int error)
{
    if (error)
        errno = error;
    return error ? -1 : 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's declarations

ARCPROF_WRAPPER int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return change_action(number, action, old);
}

ARCPROF_WRAPPER sighandler_t signal(int number, sighandler_t handler)
{
    return number == ARCPROF_USUAL_SIGNAL || may_come_from_stub(number)
               ? change_handler(number, handler, SA_RESTART)
               : arcprof_handlers_pass_handler(number, handler);
}

/* What signal() means to glibc in a program that is compiled as strict ISO C. */
ARCPROF_WRAPPER sighandler_t __sysv_signal(int number, sighandler_t handler);
sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return change_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

ARCPROF_WRAPPER ARCPROF_FOR_PROGRAM int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return with_errno(change_mask(how, set, old));
}

ARCPROF_WRAPPER ARCPROF_FOR_PROGRAM int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(how, set, old);
}

ARCPROF_WRAPPER int sigaltstack(const stack_t *stack, stack_t *old)
{
    struct arcprof_sampler *sampler = arcprof_thread.sampler;
    if (!sampler || arcprof_is_sandboxed() || is_vfork_child())
        return with_errno(
            (int)-arcprof_system_call(SYS_sigaltstack, (const long[6]){(long)stack, (long)old}));
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    int error = arcprof_signal_stacks_change(&sampler->signal_stacks, stack, old);
    arcprof_guard_leave(&guard);
    return with_errno(error);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
