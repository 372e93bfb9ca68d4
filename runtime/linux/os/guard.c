#include "runtime/linux/os/guard.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/linux/os/system.h"

ARCPROF_THREAD_LOCAL struct arcprof_guard *arcprof_current_guard;

struct arcprof_mask arcprof_blocked = {{
    ULONG_MAX,
#if ULONG_MAX == UINT32_MAX
    ULONG_MAX,
#endif
}};

void arcprof_guard_enter(struct arcprof_guard *guard)
{
    guard->error = errno;
    if (arcprof_current_guard)
        return;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &arcprof_blocked, &guard->mask, sizeof guard->mask);
    arcprof_current_guard = guard;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard->cancel_state);
}

void arcprof_guard_leave(const struct arcprof_guard *guard)
{
    if (arcprof_current_guard == guard) {
        arcprof_current_guard = NULL;
        pthread_setcancelstate(guard->cancel_state, NULL);
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &guard->mask, NULL, sizeof guard->mask);
    }
    errno = guard->error;
}
