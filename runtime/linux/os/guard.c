#include "runtime/linux/os/guard.h"

#include "runtime/linux/os/lock.h"
#include "runtime/linux/os/patcher.h"
#include "runtime/linux/os/system_call.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>

ARCPROF_THREAD_LOCAL struct arcprof_guard *arcprof_current_guard;
atomic_bool arcprof_sandboxed;

struct arcprof_mask arcprof_blocked = {{
    ULONG_MAX,
#if ULONG_MAX == UINT32_MAX
    ULONG_MAX,
#endif
}};

/* The threads that are in a guard that blocks signals. It can stay too high, after a fork or when a
 * handler of the program jumps out of arcprof_guard_leave(). */
static atomic_int threads_in_guards;

void arcprof_mask_change(int how, const struct arcprof_mask *mask, struct arcprof_mask *old)
{
    arcprof_system_call(SYS_rt_sigprocmask,
                        (const long[6]){how, (long)mask, (long)old, sizeof *mask});
}

void arcprof_guard_enter_in_handler(struct arcprof_guard *guard)
{
    guard->error = errno;
    if (arcprof_current_guard)
        return;
    threads_in_guards++;
    guard->disables_cancellation = false;
    guard->blocks_signals = !arcprof_is_sandboxed();
    if (guard->blocks_signals)
        arcprof_mask_change(SIG_BLOCK, &arcprof_blocked, &guard->mask);
    else
        threads_in_guards--;
    arcprof_current_guard = guard;
    if (arcprof_patcher)
        arcprof_patcher->suspend_thread();
}

/* Cancellation is also made deferred, so that enabling it again cannot end the thread. glibc would
 * end it there with signals still blocked, and without setting its result to PTHREAD_CANCELED. */
void arcprof_guard_enter(struct arcprof_guard *guard)
{
    arcprof_guard_enter_in_handler(guard);
    if (arcprof_current_guard != guard)
        return;
    guard->disables_cancellation = true;
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &guard->cancel_type);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard->cancel_state);
}

static void leave_outermost(const struct arcprof_guard *guard)
{
    if (arcprof_patcher)
        arcprof_patcher->resume_thread();
    arcprof_current_guard = NULL;
    if (guard->disables_cancellation)
        pthread_setcancelstate(guard->cancel_state, NULL);
    if (guard->blocks_signals) {
        arcprof_mask_change(SIG_SETMASK, &guard->mask, NULL);
        threads_in_guards--;
    }
    /* This comes last, because it ends the thread if a request has come. */
    if (guard->disables_cancellation && guard->cancel_type != PTHREAD_CANCEL_DEFERRED)
        pthread_setcanceltype(guard->cancel_type, NULL);
}

void arcprof_guard_leave(const struct arcprof_guard *guard)
{
    if (arcprof_current_guard == guard)
        leave_outermost(guard);
    errno = guard->error;
}

void arcprof_guards_enter_sandbox(void)
{
    enum { PATIENCE_NS = 200000000 };
    arcprof_sandboxed = true;
    uint64_t deadline = arcprof_clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
    while (threads_in_guards > 1 && arcprof_clock_ns(CLOCK_MONOTONIC) < deadline)
        arcprof_pause();
}
