/* Sees threads start. Without this, a thread that never calls a -pg function would go unsampled. */
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/libc.h"
#include "runtime/linux/process/startup.h"
#include "runtime/linux/sample/join.h"
#include "runtime/linux/store/current_profile.h"

#include <errno.h>
#include <threads.h>

typedef void *start_function(void *);

__attribute__((noinline)) static void join(struct arcprof_sampler *sampler)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (!arcprof_thread.joined) {
        arcprof_thread_join_with((uintptr_t)sampler->start, sampler);
    } else { /* Counted code came first: a signal handler, or the C library's own. */
        arcprof_current_profile_init((uintptr_t)sampler->start, false);
        if (arcprof_thread.sampler)
            arcprof_thread.sampler->signal_stacks.thread_stack_size =
                sampler->signal_stacks.thread_stack_size;
        if (!arcprof_is_sandboxed())
            arcprof_sampler_free(sampler);
    }
    arcprof_current_profile();
    arcprof_guard_leave(&guard);
}

/* It ends in a tail call, so the thread's stack is as it would have been. */
static void *start_thread(void *argument)
{
    struct arcprof_sampler *sampler = argument;
    start_function *start = sampler->start;
    argument = sampler->argument;
    join(sampler);
    return start(argument);
}

static struct arcprof_sampler *prepare(start_function *start, void *argument,
                                       const pthread_attr_t *attributes)
{
    if (!arcprof_set_up())
        return NULL;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    struct arcprof_sampler *sampler = arcprof_thread_prepare();
    if (sampler) {
        sampler->start = start;
        sampler->argument = argument;
        if (attributes)
            pthread_attr_getstacksize(attributes, &sampler->signal_stacks.thread_stack_size);
    }
    arcprof_guard_leave(&guard);
    return sampler;
}

/* Frees the sampler of a thread that could not be created. The caller then tries again without one,
 * since the sampler's memory may be all that was lacking. */
static void discard(struct arcprof_sampler *sampler)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (sampler && !arcprof_is_sandboxed())
        arcprof_sampler_free(sampler);
    arcprof_guard_leave(&guard);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's declarations

ARCPROF_WRAPPER int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                   start_function *start, void *argument)
{
    struct arcprof_sampler *sampler = prepare(start, argument, attributes);
    if (sampler && arcprof_libc()->pthread_create(thread, attributes, start_thread, sampler) == 0)
        return 0;
    discard(sampler);
    return arcprof_libc()->pthread_create(thread, attributes, start, argument);
}

/* The C library's would not come through pthread_create(). In glibc and musl alike, a C11 thread is
 * a POSIX thread whose result is an int. */
ARCPROF_WRAPPER int thrd_create(thrd_t *thread, thrd_start_t start, void *argument)
{
    int error = pthread_create((pthread_t *)thread, NULL, (start_function *)(void (*)(void))start,
                               argument);
    return error == 0 ? thrd_success : error == ENOMEM ? thrd_nomem : thrd_error;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
