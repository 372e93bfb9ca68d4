/* Sees threads start and libraries go. The wrappers of the signal functions are in signals.c. */
#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/libc.h"
#include "runtime/linux/process/startup.h"
#include "runtime/linux/sample/signals.h"
#include "runtime/linux/sample/thread.h"
#include "runtime/linux/store/current_profile.h"
#include "runtime/linux/store/modules.h"

#include <dlfcn.h>

__attribute__((noinline)) static void join(struct arcprof_workspace *workspace)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (arcprof_thread.joined) /* an instrumented signal handler came first */
        arcprof_workspace_free(workspace);
    else
        arcprof_thread_join((uintptr_t)workspace->start, workspace);
    arcprof_current_profile();
    arcprof_guard_leave(&guard);
}

/* Ends in a tail call, so the thread's stack is as it would have been. */
static void *start_thread(void *argument)
{
    struct arcprof_workspace *workspace = argument;
    void *(*start)(void *) = workspace->start;
    argument = workspace->argument;
    join(workspace);
    return start(argument);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's declarations

/* Without this, a thread that never calls a -pg function would go unsampled. */
ARCPROF_WRAPPER int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                   void *(*start)(void *), void *argument)
{
    struct arcprof_workspace *workspace = arcprof_set_up() ? arcprof_workspace_new() : NULL;
    if (workspace) {
        workspace->start = start;
        workspace->argument = argument;
        workspace->blocks_signal = arcprof_signals_block_is_feigned();
        if (arcprof_libc()->pthread_create(thread, attributes, start_thread, workspace) == 0)
            return 0;
        arcprof_workspace_free(workspace); /* its memory may be all that was lacking */
    }
    return arcprof_libc()->pthread_create(thread, attributes, start, argument);
}

/* dlopen() is left alone, since it searches the RUNPATH of whoever calls it. */
ARCPROF_WRAPPER int dlclose(void *handle)
{
    int result = arcprof_libc()->dlclose ? arcprof_libc()->dlclose(handle) : -1;
    if (arcprof_gate.active) {
        struct arcprof_guard guard;
        arcprof_guard_enter(&guard);
        arcprof_modules_notice_unloads();
        if (arcprof_current_profile_peek())
            arcprof_current_profile();
        arcprof_guard_leave(&guard);
    }
    return result;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
