/* Sees the system calls that would turn the runtime's own against the program: the installing of a
 * seccomp filter, and the resetting of the reserve signal. It also sees waits on a futex, which
 * the C library has no function for. */
#include "runtime/linux/interpose/wait.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/libc.h"
#include "runtime/linux/os/patcher.h"
#include "runtime/linux/os/system_call.h"
#include "runtime/linux/process/sandbox.h"
#include "runtime/linux/process/startup.h"
#include "runtime/linux/sample/reserve_signal.h"

#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ARGUMENTS = 6,
    LAST_ERROR = 4095,
    /* The modes of prctl(), and the operations of seccomp(). */
    MODE_STRICT = 1,
    MODE_FILTER = 2,
    SET_STRICT = 0,
    SET_FILTER = 1,
};

/* Libraries ask what the kernel supports by calls that must fail: strict mode with flags, or no
 * filter. */
static void notice_seccomp(long number, const long *arguments)
{
    bool is_prctl = number == SYS_prctl;
    bool is_strict = is_prctl ? arguments[1] == MODE_STRICT
                              : (int)arguments[0] == SET_STRICT && (int)arguments[1] == 0;
    bool is_filter = is_prctl ? arguments[1] == MODE_FILTER : (int)arguments[0] == SET_FILTER;
    if (is_strict)
        arcprof_sandbox_expect(NULL);
    else if (is_filter && arguments[2])
        arcprof_sandbox_expect((const struct arcprof_filter *)arguments[2]);
}

__attribute__((noinline)) static bool keeps_reserve_signal(const long *arguments)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    bool is_kept = !arcprof_is_sandboxed() && arcprof_is_own_process() &&
                   arcprof_reserve_signal_change_action((void *)arguments[1], (void *)arguments[2]);
    arcprof_guard_leave(&guard);
    return is_kept;
}

static bool takes_counter_register(long number, const long *arguments)
{
#ifdef __x86_64__
    enum { SET_GS = 0x1001 };
    return number == SYS_arch_prctl && (int)arguments[0] == SET_GS;
#else
    (void)number;
    (void)arguments;
    return false;
#endif
}

__attribute__((noinline)) static bool give_up_counter_register(void)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    bool is_free = arcprof_patcher->give_up_counter_register();
    arcprof_guard_leave(&guard);
    return is_free;
}

/* Stubs would go on counting in the parent's counters until the child entered a function. */
static bool is_fork(long number, const long *arguments)
{
#ifdef SYS_fork
    if (number == SYS_fork)
        return true;
#endif
    return number == SYS_clone && !(arguments[0] & CLONE_VM);
}

ARCPROF_FOR_PROGRAM static long call_kernel(long number, const long *arguments)
{
    if (number == SYS_seccomp || (number == SYS_prctl && (int)arguments[0] == PR_SET_SECCOMP))
        notice_seccomp(number, arguments);
    if (number == SYS_rt_sigaction && (int)arguments[0] == ARCPROF_RESERVE_SIGNAL &&
        !arcprof_current_guard && keeps_reserve_signal(arguments))
        return 0;
    if (number == SYS_futex)
        arcprof_before_wait();
    /* Stubs that cannot let go of the register would count in the program's memory. */
    bool is_refused =
        arcprof_patcher && takes_counter_register(number, arguments) && !give_up_counter_register();
    long result = is_refused ? -EPERM : arcprof_system_call(number, arguments);
    if (result == 0 && arcprof_patcher && is_fork(number, arguments))
        arcprof_follow_fork();
    if ((unsigned long)result < -(unsigned long)LAST_ERROR)
        return result;
    errno = (int)-result;
    return -1;
}

/* Like the C library's, these read arguments that the caller may not have passed. */

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's declarations

ARCPROF_WRAPPER ARCPROF_FOR_PROGRAM long syscall(long number, ...)
{
    long arguments[ARGUMENTS];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < ARGUMENTS; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    return call_kernel(number, arguments);
}

ARCPROF_WRAPPER ARCPROF_FOR_PROGRAM int prctl(int option, ...)
{
    long arguments[ARGUMENTS] = {option};
    va_list list;
    va_start(list, option);
    for (int i = 1; i < ARGUMENTS - 1; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    return (int)call_kernel(SYS_prctl, arguments);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
