#include "runtime/linux/store/run_state.h"

#include "runtime/linux/os/lock.h"
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/store/arena.h"

struct arcprof_run_state *_Atomic arcprof_run;
uint32_t arcprof_process, arcprof_pid;

/* musl makes a system call when a thread first takes a robust mutex. */
bool arcprof_run_may_use_mutexes(void)
{
#ifdef __GLIBC__
    return true;
#else
    return !arcprof_is_sandboxed();
#endif
}

bool arcprof_run_lock(pthread_mutex_t *mutex)
{
    enum { MAX_PAUSES = 150000 }; /* about ten seconds */
    for (unsigned pauses = 0; pauses < MAX_PAUSES && arcprof_run_may_use_mutexes(); pauses++) {
        if (arcprof_mutex_try(mutex))
            return true;
        arcprof_pause();
    }
    return false;
}

void arcprof_run_update_elapsed(void)
{
    if (!arcprof_is_sandboxed())
        arcprof_arena_run_block()->elapsed_ns =
            arcprof_clock_ns(CLOCK_MONOTONIC) - arcprof_run->began_ns;
}

void arcprof_run_lose_call(void)
{
    __atomic_fetch_add(&arcprof_arena_run_block()->lost_calls, 1, __ATOMIC_RELAXED);
}

void arcprof_run_lose_sample(void)
{
    __atomic_fetch_add(&arcprof_arena_run_block()->lost_samples, 1, __ATOMIC_RELAXED);
}
