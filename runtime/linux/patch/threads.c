#include "runtime/linux/patch/threads.h"

#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/hook_table.h"
#include "runtime/linux/os/loader.h"
#include "runtime/linux/os/system_call.h"
#include "runtime/linux/patch/caller_cache.h"
#include "runtime/linux/patch/counters.h"
#include "runtime/linux/patch/hooks.h"
#include "runtime/linux/patch/imports.h"
#include "runtime/linux/process/calls.h"
#include "runtime/linux/process/startup.h"
#include "runtime/linux/sample/join.h"
#include "runtime/linux/store/current_profile.h"

#include <sys/auxv.h>
#include <sys/syscall.h>

ARCPROF_THREAD_LOCAL const struct arcprof_arc_table *arcprof_entry_table =
    &arcprof_empty_table.table;

static atomic_bool has_register = true;

#ifdef __x86_64__
enum { SET_GS = 0x1001, GET_GS = 0x1004, HAS_WRGSBASE = 2 /* in AT_HWCAP2 */ };

static bool can_write_gs;

bool arcprof_counting_threads_init(void)
{
    uintptr_t base = 0;
    can_write_gs = getauxval(AT_HWCAP2) & HAS_WRGSBASE;
    arcprof_system_call(SYS_arch_prctl, (const long[6]){GET_GS, (long)&base});
    return base == 0;
}

/* Before Linux 5.9 this takes a system call, and so a sandboxed thread keeps what it has. */
static void count_in(uint64_t *area)
{
    if (has_register && can_write_gs)
        __asm__ volatile("wrgsbase %0" : : "r"(area) : "memory");
    else if (has_register && !arcprof_is_sandboxed())
        arcprof_system_call(SYS_arch_prctl, (const long[6]){SET_GS, (long)area});
    else if (has_register)
        arcprof_counters_doubt(ARCPROF_OBSTACLE_THREAD_WITHOUT_COUNTERS);
}
#else
ARCPROF_THREAD_LOCAL uint64_t *arcprof_thread_counters;

bool arcprof_counting_threads_init(void)
{
    return true;
}

static void count_in(uint64_t *area)
{
    arcprof_thread_counters = area;
}
#endif

void arcprof_counting_release_register(void)
{
    count_in(NULL);
    has_register = false;
}

bool arcprof_counting_has_register(void)
{
    return has_register;
}

void arcprof_counting_suspend(void)
{
    arcprof_entry_table = &arcprof_empty_table.table;
    count_in(arcprof_counters_area(ARCPROF_SCRATCH_AREA));
}

/* A thread that has not joined the run comes back through its first counted entry. */
void arcprof_counting_resume(void)
{
    if (!arcprof_thread.joined || !arcprof_gate.active)
        return;
    const struct arcprof_thread_profile *profile = arcprof_current_profile_peek();
    profile = profile ? profile : arcprof_current_profile();
    uint64_t *area =
        profile ? arcprof_counters_area(arcprof_area_of_thread(profile->thread.id)) : NULL;
    if (area)
        count_in(area);
    else
        arcprof_counters_doubt(ARCPROF_OBSTACLE_THREAD_WITHOUT_COUNTERS);
    if (arcprof_imports_are_pending())
        arcprof_imports_take_pending(0, 0);
    if (!arcprof_imports_are_pending())
        arcprof_entry_table = arcprof_table;
}

/* Entering a guard calls the C library, which may be counted too. So the runtime's own calls are
 * turned away first. */
void arcprof_count_entry(uintptr_t caller, uintptr_t callee)
{
    if (arcprof_current_guard || (arcprof_image_holds(arcprof_loader_runtime(), caller) &&
                                  arcprof_loader_is_libc_code(callee)))
        return;
    if (!arcprof_gate.active)
        arcprof_follow_fork();
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    arcprof_thread_join(callee);
    bool is_frequent = !arcprof_imports_are_pending() && arcprof_calls_has_arc(caller, callee);
    if (!arcprof_imports_take_pending(caller, callee) && callee)
        arcprof_calls_count(caller, callee);
    if (is_frequent)
        arcprof_caller_cache_offer(caller, callee);
    arcprof_guard_leave(&guard);
}
