#include "runtime/linux/sample/sources.h"

#include "runtime/linux/os/guard.h"
#include "runtime/linux/sample/rates.h"
#include "runtime/linux/sample/reserve_signal.h"
#include "runtime/linux/store/current_profile.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Each event takes a page of the locked memory that the user's own perf needs too. */
    MOST_UNASKED_EVENTS = 16,
    /* Past this many ticks, where they fall in a thread's work moves no share by much. */
    START_TICKS = 25,
    GET_SECCOMP_MODE = 21, /* PR_GET_SECCOMP */
    USAGE_OF_THREAD = 1,   /* RUSAGE_THREAD */
};

static atomic_int unasked_events;

static struct arcprof_thread_usage read_usage(const struct arcprof_sampler *sampler)
{
    struct { /* the kernel's struct rusage, which has 32-bit times on 32-bit machines */
        long others[16], sleeps, preemptions;
    } usage = {{0}, 0, 0};
    syscall(SYS_getrusage, (long)USAGE_OF_THREAD, &usage);
    return (struct arcprof_thread_usage){arcprof_clock_ns(CLOCK_MONOTONIC), sampler->account.cpu_ns,
                                         arcprof_clock_ns(ARCPROF_CLOCK_TICKS),
                                         (unsigned long)usage.sleeps,
                                         (unsigned long)usage.preemptions};
}

static void stop_perf(struct arcprof_sources *sources)
{
    arcprof_perf_stop(&sources->perf);
    if (sources->perf_is_unasked)
        unasked_events--;
    sources->perf_is_unasked = false;
}

static bool start_perf(struct arcprof_sources *sources)
{
    return arcprof_perf_start(&sources->perf, sources->signal, arcprof_rates.weight_ns,
                              arcprof_rates.tick_ns);
}

/* A seccomp filter may kill a process that asks for a perf event. */
static bool start_unasked_perf(struct arcprof_sources *sources)
{
    sources->perf_is_unasked = true;
    if (++unasked_events > MOST_UNASKED_EVENTS ||
        syscall(SYS_prctl, (long)GET_SECCOMP_MODE, 0L, 0L, 0L, 0L) > 0 || !start_perf(sources))
        stop_perf(sources);
    return sources->perf_is_unasked;
}

static void start_sending(struct arcprof_sampler *sampler, int signal)
{
    struct arcprof_sources *sources = &sampler->sources;
    if (signal == ARCPROF_RESERVE_SIGNAL && !arcprof_reserve_signal_take()) {
        sampler->account.cause = ARCPROF_MARK_SIGNAL_BLOCKED;
        return;
    }
    if (!arcprof_tick_timer_start(&sources->timer, signal)) {
        sampler->account.cause = ARCPROF_MARK_LIMITS;
        arcprof_accounts_note_missing_thread(ARCPROF_MARK_LIMITS);
        return;
    }
    sources->signal = signal;
    arcprof_mask_set(&arcprof_current_guard->mask, signal, false);
    if (arcprof_rates.uses_perf)
        start_perf(sources);
    else if (sources->bias)
        start_unasked_perf(sources);
}

void arcprof_sources_start(struct arcprof_sampler *sampler)
{
    struct arcprof_sources *sources = &sampler->sources;
    memset(sources, 0, offsetof(struct arcprof_sources, lockstep));
    sources->bias = sampler->starts_on_busy_machine ? ARCPROF_BIAS_BUSY_START : ARCPROF_NO_BIAS;
    sources->started_cpu_ns = sampler->account.cpu_ns;
    arcprof_lockstep_start(&sources->lockstep, &(struct arcprof_thread_usage){
                                                   .wall_ns = arcprof_clock_ns(CLOCK_MONOTONIC)});
    bool is_blocked = arcprof_mask_has(&arcprof_current_guard->mask, ARCPROF_USUAL_SIGNAL);
    start_sending(sampler, is_blocked ? ARCPROF_RESERVE_SIGNAL : ARCPROF_USUAL_SIGNAL);
    if (sources->perf.page)
        arcprof_account_charge_overhead(&sampler->account);
}

void arcprof_sources_stop(struct arcprof_sampler *sampler)
{
    arcprof_tick_timer_stop(&sampler->sources.timer);
    stop_perf(&sampler->sources);
    sampler->sources.signal = 0;
}

void arcprof_sources_leave_usual_signal(struct arcprof_sampler *sampler)
{
    arcprof_sources_stop(sampler);
    start_sending(sampler, ARCPROF_RESERVE_SIGNAL);
}

static void end_bias(struct arcprof_sources *sources)
{
    sources->bias = ARCPROF_NO_BIAS;
    if (sources->perf_is_unasked)
        stop_perf(sources);
}

/* The samples that showed the lockstep are biased. If a perf event can give fair ones from now on,
 * they are taken back. Otherwise they are kept, and counted as in step. */
static void begin_lockstep(struct arcprof_sampler *sampler)
{
    struct arcprof_sources *sources = &sampler->sources;
    struct arcprof_account *account = &sampler->account;
    struct arcprof_thread_profile *profile = arcprof_account_update(account);
    bool was_known = sources->bias == ARCPROF_BIAS_LOCKSTEP;
    sources->bias = ARCPROF_BIAS_LOCKSTEP;
    if (sources->perf.page || !profile)
        return;
    if (start_unasked_perf(sources)) {
        if (!was_known)
            arcprof_account_withdraw_samples(account);
    } else if (!was_known) {
        profile->thread.in_step_samples += account->recent_count;
    }
    arcprof_account_charge_mark(account, profile, ARCPROF_MARK_IN_STEP, UINT64_MAX);
}

static void review_lockstep(struct arcprof_sampler *sampler, bool at_tick)
{
    struct arcprof_sources *sources = &sampler->sources;
    if (sources->perf.page && !sources->perf_is_unasked)
        return;
    struct arcprof_thread_usage usage = read_usage(sampler);
    /* At a lower rate the timer skips ticks in a pattern of its own. */
    at_tick = at_tick && arcprof_rates.timer_ns == arcprof_rates.tick_ns;
    switch (arcprof_lockstep_observe(&sources->lockstep, &usage, arcprof_rates.tick_ns, at_tick)) {
    case ARCPROF_LOCKSTEP_UNDECIDED:
        /* Samples from before the window's first sleep are fair, whatever follows them. */
        if (usage.sleeps == sources->lockstep.start.sleeps)
            break;
        return;
    case ARCPROF_LOCKSTEP_FOUND:
        begin_lockstep(sampler);
        break;
    case ARCPROF_LOCKSTEP_ABSENT:
        if (sources->bias == ARCPROF_BIAS_LOCKSTEP && !sources->perf.page)
            end_bias(sources);
        break;
    case ARCPROF_LOCKSTEP_WAKES_TOO_OFTEN:
        end_bias(sources);
        break;
    }
    arcprof_account_keep_samples(&sampler->account);
}

/* The first samples of a thread that goes on for long are not biased enough to matter. */
static void review_start(struct arcprof_sampler *sampler)
{
    struct arcprof_sources *sources = &sampler->sources;
    uint64_t used_ns = sampler->account.cpu_ns - sources->started_cpu_ns;
    if (used_ns < (uint64_t)START_TICKS * arcprof_rates.tick_ns)
        return;
    /* A thread that has been missing its ticks must not be left to them. */
    if (sources->bias == ARCPROF_BIAS_BUSY_START && sources->perf_is_unasked)
        review_lockstep(sampler, false);
    if (sources->bias == ARCPROF_BIAS_BUSY_START)
        end_bias(sources);
    struct arcprof_thread_profile *profile = arcprof_current_profile_peek();
    if (profile && profile->thread.busy_start_samples >= sources->busy_start_samples)
        profile->thread.busy_start_samples -= sources->busy_start_samples;
    sources->busy_start_samples = 0;
}

void arcprof_sources_review_tick(struct arcprof_sampler *sampler,
                                 struct arcprof_thread_profile *profile)
{
    struct arcprof_sources *sources = &sampler->sources;
    if (profile && !sources->perf.page && sources->bias == ARCPROF_BIAS_LOCKSTEP)
        profile->thread.in_step_samples++;
    if (profile && !sources->perf.page && sources->bias == ARCPROF_BIAS_BUSY_START) {
        profile->thread.busy_start_samples++;
        sources->busy_start_samples++;
    }
    review_start(sampler);
    review_lockstep(sampler, true);
}

void arcprof_sources_review_perf(struct arcprof_sampler *sampler, const siginfo_t *info)
{
    struct arcprof_sources *sources = &sampler->sources;
    /* An event's samples are fair, so a lockstep that is found later must not take them back. */
    arcprof_account_keep_samples(&sampler->account);
    review_start(sampler);
    if (sources->perf.page && !arcprof_perf_continue(&sources->perf, info))
        stop_perf(sources);
}

void arcprof_sources_review_silence(struct arcprof_sampler *sampler)
{
    if (sampler->sources.signal == ARCPROF_RESERVE_SIGNAL)
        arcprof_reserve_signal_keep();
    if (sampler->sources.signal)
        review_lockstep(sampler, false);
}

void arcprof_sources_follow_fork(void)
{
    arcprof_tick_timers_follow_fork();
    unasked_events = 0;
}
