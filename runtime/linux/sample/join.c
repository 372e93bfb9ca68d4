#include "runtime/linux/sample/join.h"

#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/sample/machine_load.h"
#include "runtime/linux/sample/program_handlers.h"
#include "runtime/linux/sample/rates.h"
#include "runtime/linux/sample/sampler.h"
#include "runtime/linux/sample/signals.h"
#include "runtime/linux/sample/sources.h"
#include "runtime/linux/store/current_profile.h"
#include "runtime/linux/unwind/memory.h"

#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { KEYS_WITHOUT_ALLOCATION = 32 };

/* The key whose destructor stops a thread's sampling. It is made at start, since
 * pthread_setspecific() allocates for all but the first few keys. */
static pthread_key_t exit_key;
static bool has_exit_key;

/* The thread keeps its profile until it is dead, so the calls of later destructors are counted. */
static void stop_sampling(void *unused)
{
    (void)unused;
    struct arcprof_sampler *sampler = arcprof_thread.sampler;
    if (!sampler || !arcprof_gate.active)
        return;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (!arcprof_is_sandboxed()) {
        arcprof_sampler_flush_thread();
        arcprof_sources_stop(sampler);
        arcprof_thread.sampler = NULL;
        /* Valgrind would deliver a pending sample on the signal stack that is freed below. */
        if (arcprof_is_under_valgrind())
            arcprof_mask_set(&guard.mask, ARCPROF_USUAL_SIGNAL, true);
        if (arcprof_signal_stacks_remove(&sampler->signal_stacks))
            arcprof_sampler_free(sampler);
    }
    arcprof_guard_leave(&guard);
}

/* Takes the last of the keys that need no allocation. A second C library, loaded by dlmopen(),
 * hands out its own from the first again, and they share their slots with ours. */
static bool create_exit_key(void)
{
    pthread_key_t keys[KEYS_WITHOUT_ALLOCATION];
    size_t count = 0;
    while (count < KEYS_WITHOUT_ALLOCATION && pthread_key_create(&keys[count], stop_sampling) == 0)
        if (keys[count++] >= KEYS_WITHOUT_ALLOCATION - 1)
            break;
    for (size_t i = 0; i + 1 < count; i++)
        pthread_key_delete(keys[i]);
    if (count > 0)
        exit_key = keys[count - 1];
    return count > 0;
}

void arcprof_sampling_init(void)
{
    arcprof_rates_init();
    arcprof_signals_init();
    has_exit_key = create_exit_key();
}

struct arcprof_sampler *arcprof_thread_prepare(void)
{
    struct arcprof_sampler *sampler = arcprof_is_sandboxed() ? NULL : arcprof_sampler_new();
    if (sampler)
        sampler->starts_on_busy_machine = arcprof_machine_is_busy();
    return sampler;
}

void arcprof_thread_join_with(uintptr_t start, struct arcprof_sampler *sampler)
{
    bool is_main = !arcprof_is_sandboxed() && syscall(SYS_gettid) == getpid();
    arcprof_thread.joined = true;
    arcprof_current_profile_init(start, is_main);
    if (!sampler || arcprof_is_sandboxed())
        return;
    if (has_exit_key && pthread_setspecific(exit_key, sampler) != 0) {
        arcprof_sampler_free(sampler);
        return;
    }
    /* The kernel puts these bytes at the top of the main stack, just below the arguments. */
    sampler->walk.stack_top =
        is_main ? getauxval(AT_RANDOM) : (uintptr_t)__builtin_frame_address(0);
    arcprof_account_init(&sampler->account);
    arcprof_thread.sampler = sampler;
    arcprof_signal_stacks_install(&sampler->signal_stacks);
    arcprof_reserve_signal_keep();
    arcprof_sources_start(sampler);
}

void arcprof_thread_join(uintptr_t start)
{
    if (!arcprof_thread.joined)
        arcprof_thread_join_with(start, arcprof_thread_prepare());
}

void arcprof_thread_follow_fork(void)
{
    arcprof_current_profile_follow_fork();
    arcprof_samplers_follow_fork();
    arcprof_sources_follow_fork();
    struct arcprof_sampler *sampler = arcprof_thread.sampler;
    if (sampler) {
        /* The child's clocks start from 0. */
        sampler->user_ticks_ns = sampler->system_ticks_ns = sampler->wait_check_cpu_ns = 0;
        sampler->perf_cpu_ns = sampler->walk.fresh_until_ns = sampler->overhead_ns = 0;
        sampler->listened_cpu_ns = 0;
        arcprof_account_init(&sampler->account);
    }
}

void arcprof_thread_start_in_child(void)
{
    struct arcprof_sampler *sampler = arcprof_thread.sampler;
    if (arcprof_is_sandboxed()) {
        arcprof_thread.joined = true;
    } else if (sampler) {
        sampler->starts_on_busy_machine = arcprof_machine_is_busy();
        arcprof_sources_start(sampler);
    } else {
        arcprof_thread_join_with(0, arcprof_thread_prepare());
    }
}

void arcprof_sampling_withdraw(void)
{
    arcprof_samplers_visit(arcprof_sources_stop);
    arcprof_reserve_signal_release();
    arcprof_handlers_withdraw();
    if (arcprof_thread.sampler)
        arcprof_signal_stacks_remove(&arcprof_thread.sampler->signal_stacks);
    arcprof_thread.sampler = NULL;
}
