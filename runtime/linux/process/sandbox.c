#include "runtime/linux/process/sandbox.h"

#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/loader.h"
#include "runtime/linux/os/patcher.h"
#include "runtime/linux/os/settings.h"
#include "runtime/linux/os/system_call.h"
#include "runtime/linux/process/run.h"
#include "runtime/linux/process/startup.h"
#include "runtime/linux/sample/join.h"
#include "runtime/linux/sample/sampler.h"
#include "runtime/linux/store/current_profile.h"

#include <string.h>
#include <sys/syscall.h>

/* Every system call that the runtime makes, here or in a program that this process executes. A test
 * compares the list with a trace. */
// clang-format off
static const short needed_calls[] = {
    SYS_rt_sigreturn, SYS_rt_sigprocmask, SYS_rt_sigaction, SYS_rt_sigtimedwait,
    SYS_rt_tgsigqueueinfo, SYS_sigaltstack, SYS_timer_create, SYS_timer_settime, SYS_timer_delete,
    SYS_clock_gettime, SYS_clock_getres, SYS_nanosleep, SYS_getrusage, SYS_sched_getaffinity,
    SYS_getpid, SYS_gettid, SYS_prctl, SYS_prlimit64, SYS_uname, SYS_futex,
    SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore,
    SYS_openat, SYS_close, SYS_read, SYS_write, SYS_lseek, SYS_flock,
    SYS_getcwd, SYS_faccessat, SYS_readlinkat, SYS_unlinkat, SYS_renameat2, SYS_linkat,
    SYS_symlinkat, SYS_utimensat, SYS_setxattr, SYS_lgetxattr,
#ifdef SYS_mmap2
    SYS_mmap2, SYS_fstatat64, SYS_statx, SYS_fstatfs64, SYS_ftruncate64, SYS_clock_gettime64,
#else
    SYS_mmap, SYS_newfstatat, SYS_fstat, SYS_fstatfs, SYS_ftruncate,
#endif
#ifdef SYS_readlink
    SYS_readlink, SYS_rename,
#endif
};
// clang-format on

static const short perf_calls[] = {
    SYS_perf_event_open,
    SYS_ioctl,
#ifdef SYS_fcntl64
    SYS_fcntl64,
#else
    SYS_fcntl,
#endif
};

/* Under `record --calls`, these get a module's plan and a program's counters. */
static const short recorder_calls[] = {SYS_socket,  SYS_socketpair, SYS_connect,
                                       SYS_sendmsg, SYS_recvmsg,    SYS_memfd_create};

static bool allows_all(const struct arcprof_filter *filter, const short *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!filter || !arcprof_filter_allows(filter, numbers[i]))
            return false;
    return true;
}

#define ALLOWS_ALL(filter, numbers) allows_all(filter, numbers, sizeof(numbers) / sizeof *(numbers))

/* On x86-64 a thread may need a system call to point a register at its counters. */
static bool allows_counter_register(const struct arcprof_filter *filter)
{
#ifdef __x86_64__
    return !arcprof_patcher || arcprof_filter_allows(filter, SYS_arch_prctl);
#else
    (void)filter;
    return true;
#endif
}

/* The filter outlives exec, where a new copy of the runtime would know nothing of it. Separators in
 * place of our name keep the loader from bringing one in. */
static void leave_preload_list(void)
{
    struct arcprof_image ours;
    char *list = (char *)arcprof_setting("LD_PRELOAD");
    if (!list || !arcprof_loader_find((uintptr_t)leave_preload_list, &ours) || !ours.name[0])
        return;
    size_t length = strlen(ours.name);
    for (char *name = list; (name = strstr(name, ours.name)); name += length)
        memset(name, ':', length);
}

static void go_quiet(void)
{
    arcprof_thread_join(0);
    arcprof_sampler_flush_process();
    arcprof_run_prepare_for_sandbox();
    struct arcprof_thread_profile *profile = arcprof_current_profile();
    if (profile)
        profile->thread.block.flags |= ARCPROF_THREAD_SANDBOXED;
    leave_preload_list();
    arcprof_guards_enter_sandbox();
    arcprof_sampling_withdraw();
}

void arcprof_sandbox_expect(const struct arcprof_filter *filter)
{
    if (arcprof_is_sandboxed() || !arcprof_set_up() || !arcprof_is_own_process())
        return;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (!ALLOWS_ALL(filter, perf_calls))
        arcprof_perf_forbid();
    if (!ALLOWS_ALL(filter, needed_calls) || !allows_counter_register(filter)) {
        go_quiet();
    } else if (arcprof_patcher && !ALLOWS_ALL(filter, recorder_calls)) {
        arcprof_patcher->forbid_requests();
        leave_preload_list();
    }
    arcprof_guard_leave(&guard);
}
