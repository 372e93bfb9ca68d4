#include "runtime/linux/sample/thread.h"

#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/sample/sampler.h"
#include "runtime/linux/sample/signal_stack.h"
#include "runtime/linux/sample/signals.h"
#include "runtime/linux/store/current_profile.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

ARCPROF_THREAD_LOCAL struct arcprof_thread arcprof_thread;

/* Made at start, since pthread_setspecific() allocates for all but the first few keys. */
static pthread_key_t exit_key;
static bool has_exit_key;

struct arcprof_workspace *arcprof_workspace_new(void)
{
    return arcprof_map(sizeof(struct arcprof_workspace), MAP_PRIVATE | MAP_STACK, -1, 0);
}

void arcprof_workspace_free(struct arcprof_workspace *workspace)
{
    arcprof_unmap(workspace, sizeof *workspace);
}

/* The thread profile stays the thread's until it is dead, so later destructors are counted too. */
static void stop_sampling(void *unused)
{
    (void)unused;
    struct arcprof_workspace *workspace = arcprof_thread.workspace;
    if (!workspace || !arcprof_gate.active)
        return;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    arcprof_timers_stop(&workspace->timers);
    arcprof_sampler_settle_thread();
    arcprof_thread.workspace = NULL;
    if (arcprof_signal_stack_withdraw(workspace))
        arcprof_workspace_free(workspace);
    arcprof_guard_leave(&guard);
}

void arcprof_threads_init(void)
{
    has_exit_key = pthread_key_create(&exit_key, stop_sampling) == 0;
}

void arcprof_thread_join(uintptr_t start, struct arcprof_workspace *workspace)
{
    struct arcprof_thread *thread = &arcprof_thread;
    thread->joined = true;
    thread->is_main = syscall(SYS_gettid) == getpid();
    arcprof_current_profile_init(start, thread->is_main);
    if (!workspace)
        return;
    if (has_exit_key && pthread_setspecific(exit_key, workspace) != 0) {
        arcprof_workspace_free(workspace);
        return;
    }
    /* The kernel puts these bytes at the top of the main stack, just below the arguments. */
    workspace->stack_top =
        thread->is_main ? getauxval(AT_RANDOM) : (uintptr_t)__builtin_frame_address(0);
    thread->workspace = workspace;
    arcprof_signal_stack_offer(workspace);
    if (arcprof_signals_admit(workspace->blocks_signal))
        arcprof_timers_start(&workspace->timers);
}

void arcprof_thread_follow_fork(void)
{
    struct arcprof_thread *thread = &arcprof_thread;
    arcprof_current_profile_follow_fork();
    thread->is_main = true;
    if (thread->workspace) {
        thread->workspace->account = (struct arcprof_account){0};
        if (thread->workspace->timers.running)
            arcprof_timers_start(&thread->workspace->timers);
    } else {
        arcprof_thread_join(0, arcprof_workspace_new());
    }
}
