#include "runtime/linux/sample/sampler.h"

#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/loader.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/process/startup.h"
#include "runtime/linux/sample/thread.h"
#include "runtime/linux/store/current_profile.h"
#include "runtime/linux/store/modules.h"
#include "runtime/linux/store/run_state.h"
#include "runtime/linux/store/stacks.h"
#include "runtime/linux/unwind/unwind.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* The calling thread's clocks that advance by whole ticks. */
enum { CLOCK_USER_AND_SYSTEM = -4, CLOCK_USER = -3 };

enum {
    /* CPU time and samples may differ by this many ticks before the difference means anything. */
    SLACK_TICKS = 3,
    /* After a walk this deep, the program runs for REST_FACTOR times as long before the next. */
    DEEP_STACK = 256,
    REST_FACTOR = 4,
    SAMPLES_PER_RENAMING = 64,
};

static arcprof_sample_listener *_Atomic listener;

/* The process's CPU clock, as far as its threads have read their own, and as far as that time has
 * been dealt with: charged to frames, left to a thread profile, or spent while stopped. */
static _Atomic uint64_t process_read_ns, process_accounted_ns;

int arcprof_sampler_listen(arcprof_sample_listener *new_listener)
{
    listener = new_listener;
    if (!new_listener ||
        (arcprof_set_up() && arcprof_thread.workspace && arcprof_thread.workspace->timers.running))
        return 0;
    listener = (arcprof_sample_listener *)0;
    errno = EAGAIN;
    return -1;
}

static bool is_recording(void)
{
    return arcprof_gate.open && arcprof_run;
}

static int64_t slack_ns(void)
{
    return (int64_t)arcprof_rates.timer_ns + (int64_t)SLACK_TICKS * arcprof_rates.tick_ns;
}

static uint32_t find_or_add_frame(struct arcprof_thread_profile *profile, uint32_t parent,
                                  uintptr_t address)
{
    uint32_t number = arcprof_stacks_find(profile, parent, address);
    if (number)
        return number;
    arcprof_modules_record(address);
    return arcprof_stacks_add(profile, parent, address);
}

static void charge(struct arcprof_account *account, struct arcprof_thread_profile *profile,
                   uint32_t frame, uint64_t ns)
{
    account->owed_ns -= (int64_t)ns;
    process_accounted_ns += ns;
    ns += account->odd_ns;
    account->odd_ns = (uint32_t)(ns % arcprof_rates.weight_ns);
    if (frame)
        arcprof_stacks_frame(profile, frame)->weight += ns / arcprof_rates.weight_ns;
    else
        arcprof_run_lose_sample();
}

/* Adds to what a thread profile is owed. Samples make up for that on average, but a thread's last
 * moments, or all of a short one, may see none. A clear shortfall shows as unsampled time, until
 * later threads make it good. */
static void carry_over(struct arcprof_thread_profile *profile, int64_t ns)
{
    process_accounted_ns += (uint64_t)ns;
    profile->owed_ns += ns;
    uint32_t number = profile->owed_ns > slack_ns()
                          ? find_or_add_frame(profile, 0, ARCPROF_MARK_UNSAMPLED)
                          : arcprof_stacks_find(profile, 0, ARCPROF_MARK_UNSAMPLED);
    if (!number)
        return;
    struct arcprof_frame *unsampled = arcprof_stacks_frame(profile, number);
    int64_t change = profile->owed_ns / arcprof_rates.weight_ns;
    if (change < -(int64_t)unsampled->weight)
        change = -(int64_t)unsampled->weight;
    unsampled->weight += (uint64_t)change;
    profile->owed_ns -= change * arcprof_rates.weight_ns;
}

/* Returns the CPU time that the thread has used since the last call. */
static uint64_t read_clock(struct arcprof_account *account)
{
    uint64_t now = arcprof_clock_ns(CLOCK_THREAD_CPUTIME_ID), passed = now - account->cpu_ns;
    account->cpu_ns = now;
    account->owed_ns += (int64_t)passed;
    process_read_ns += passed;
    return passed;
}

/* What one signal stands for: time at the interrupted instruction, and time somewhere else. */
struct share {
    uint64_t here_ns, unseen_ns;
};

/* A timer's signal can be late for two reasons. After a long system call, the time belongs to the
 * code that made it. After user time with the signal blocked, nobody knows where it went. */
static struct share share_of_timer(struct arcprof_workspace *workspace, unsigned periods)
{
    struct arcprof_account *account = &workspace->account;
    uint64_t user_ns = arcprof_clock_ns(CLOCK_USER);
    bool was_blocked = (int64_t)(user_ns - account->user_ns) > slack_ns();
    account->user_ns = user_ns;
    if (!workspace->timers.perf_page) {
        uint64_t period = arcprof_rates.timer_ns, late = (periods - 1) * period;
        return was_blocked ? (struct share){period, late} : (struct share){period + late, 0};
    }
    /* The perf event has seen the user time. The rest goes to ticks that fall in the kernel. */
    uint64_t system_ns = arcprof_clock_ns(CLOCK_USER_AND_SYSTEM) - user_ns;
    bool in_kernel = system_ns > account->system_ns;
    account->system_ns = system_ns;
    uint64_t owed = account->owed_ns > 0 ? (uint64_t)account->owed_ns : 0;
    return was_blocked ? (struct share){0, owed} : (struct share){in_kernel ? owed : 0, 0};
}

static bool is_ours(uintptr_t address)
{
    return address >= (uintptr_t)arcprof_text_start && address < (uintptr_t)arcprof_text_end;
}

/* 0 if there is no memory for even its outermost frame. */
static uint32_t add_stack(struct arcprof_thread_profile *profile, const uintptr_t *frames,
                          size_t count, bool cut)
{
    uint32_t frame = cut ? find_or_add_frame(profile, 0, ARCPROF_MARK_CUT) : 0;
    if (cut && !frame)
        return 0;
    do
        frame = find_or_add_frame(profile, frame, frames[--count]);
    while (frame && count > 0);
    return frame;
}

static void note_stack_size(const struct arcprof_workspace *workspace, const ucontext_t *context)
{
    uint32_t *largest = &arcprof_arena_run_block()->stack_bytes;
    uintptr_t size = workspace->stack_top - arcprof_context_sp(context);
    /* Past the limit, this is the stack of a coroutine or a signal handler. */
    if (size > *largest && size < INT32_MAX && size <= arcprof_limit(RLIMIT_STACK))
        *largest = (uint32_t)size;
}

/* The frame to charge; 0 if there is no memory. The thread may move to another thread profile. */
static uint32_t find_stack(struct arcprof_workspace *workspace, const ucontext_t *context)
{
    struct arcprof_account *account = &workspace->account;
    uintptr_t *frames = workspace->frames;
    if (is_ours(arcprof_context_pc(context)))
        return find_or_add_frame(arcprof_current_profile_peek(), 0, ARCPROF_MARK_PROFILER);
    if (account->last_frame && account->last_profile == arcprof_current_profile_peek() &&
        account->cpu_ns < account->next_walk_ns)
        return account->last_frame;
    bool cut;
    size_t count =
        arcprof_unwind(context, arcprof_modules_unwind_table, frames, ARCPROF_MAX_DEPTH, &cut);
    if (count > 1 && is_ours(frames[1]))
        return find_or_add_frame(arcprof_current_profile_peek(), 0, ARCPROF_MARK_PROFILER);
    note_stack_size(workspace, context);
    arcprof_modules_record(frames[0]);
    struct arcprof_thread_profile *profile;
    do {
        profile = account->last_profile = arcprof_current_profile();
        account->last_frame = profile ? add_stack(profile, frames, count, cut) : 0;
    } while (profile && !arcprof_thread_profile_is_current(profile));
    if (count > DEEP_STACK) {
        uint64_t cost = arcprof_clock_ns(CLOCK_THREAD_CPUTIME_ID) - account->cpu_ns;
        account->next_walk_ns = account->cpu_ns + (1 + REST_FACTOR) * cost;
    }
    return account->last_frame;
}

/* Returns the thread profile that has been told of `passed_ns`, or NULL if the time is not to be
 * kept. */
static struct arcprof_thread_profile *enter_time(struct arcprof_account *account,
                                                 uint64_t passed_ns)
{
    struct arcprof_thread_profile *profile = is_recording() ? arcprof_current_profile() : NULL;
    if (profile) {
        profile->thread.cpu_ns += passed_ns;
    } else {
        account->owed_ns -= (int64_t)passed_ns;
        process_accounted_ns += passed_ns;
    }
    return profile;
}

static void record_sample(struct arcprof_workspace *workspace, const ucontext_t *context,
                          uint64_t ns)
{
    uint32_t frame = find_stack(workspace, context);
    struct arcprof_thread_profile *profile = arcprof_current_profile_peek();
    charge(&workspace->account, profile, frame, ns);
    if (profile && profile->thread.samples++ % SAMPLES_PER_RENAMING == 0)
        prctl(PR_GET_NAME, profile->thread.name);
    arcprof_run_update_elapsed();
}

void arcprof_sampler_take(const ucontext_t *context, unsigned periods)
{
    struct arcprof_workspace *workspace = arcprof_thread.workspace;
    if (!workspace)
        return;
    uint64_t passed_ns = read_clock(&workspace->account);
    struct share share = {arcprof_rates.weight_ns, 0};
    if (periods > 0)
        share = share_of_timer(workspace, periods);
    arcprof_sample_listener *listen = listener;
    if (listen && share.here_ns > 0)
        listen(arcprof_context_pc(context), share.here_ns);

    struct arcprof_thread_profile *profile = enter_time(&workspace->account, passed_ns);
    if (!profile && is_recording())
        arcprof_run_lose_sample();
    if (profile && share.unseen_ns > 0)
        charge(&workspace->account, profile, find_or_add_frame(profile, 0, ARCPROF_MARK_UNSAMPLED),
               share.unseen_ns);
    if (profile && share.here_ns > 0)
        record_sample(workspace, context, share.here_ns);
}

void arcprof_sampler_settle_thread(void)
{
    if (!arcprof_thread.workspace)
        return;
    struct arcprof_account *account = &arcprof_thread.workspace->account;
    struct arcprof_thread_profile *profile = enter_time(account, read_clock(account));
    if (!profile)
        return;
    prctl(PR_GET_NAME, profile->thread.name);
    carry_over(profile, account->owed_ns);
    account->owed_ns = 0;
}

void arcprof_sampler_settle_process(void)
{
    arcprof_sampler_settle_thread();
    uint64_t now = arcprof_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    int64_t unseen = (int64_t)(now - process_accounted_ns),
            unread = (int64_t)(now - process_read_ns);
    if (!is_recording() || unseen <= slack_ns())
        return;
    struct arcprof_thread_profile *others = arcprof_thread_profile_for_unknown_threads();
    if (!others)
        return;
    carry_over(others, unseen);
    others->thread.cpu_ns += unread > 0 ? (uint64_t)unread : 0;
    arcprof_thread_profile_release(others);
}

void arcprof_sampler_restart_account(void)
{
    if (arcprof_thread.workspace) {
        struct arcprof_account *account = &arcprof_thread.workspace->account;
        read_clock(account);
        account->owed_ns = 0;
        account->user_ns = arcprof_clock_ns(CLOCK_USER);
    }
    process_read_ns = process_accounted_ns = arcprof_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}
