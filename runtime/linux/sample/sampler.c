#include "runtime/linux/sample/sampler.h"

#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/sample/rates.h"
#include "runtime/linux/sample/sources.h"
#include "runtime/linux/sample/stack_walk.h"
#include "runtime/linux/store/current_profile.h"
#include "runtime/linux/store/run_state.h"
#include "runtime/linux/unwind/unwind.h"

enum {
    /* A tick's sample makes up this fraction of the difference between samples and CPU time. */
    CORRECTION = 8,
    SILENT_TICKS = 2,
    FREQUENT_SIGNALS_PER_TICK = 4,
    MOST_WAITS_BETWEEN_CHECKS = 256,
};

static arcprof_sample_listener *_Atomic listener;

/* The CPU time that one signal stands for. `sampled_ns` is charged to the interrupted instruction,
 * and `unsampled_ns` to the mark `cause`. */
struct attribution {
    uint64_t sampled_ns, unsampled_ns;
    enum arcprof_mark cause;
};

bool arcprof_sampler_listen(arcprof_sample_listener *new_listener)
{
    if (new_listener && !(arcprof_thread.sampler && arcprof_thread.sampler->sources.signal))
        return false;
    listener = new_listener;
    return true;
}

bool arcprof_is_sample_signal(const siginfo_t *info)
{
    return arcprof_tick_timer_periods(info) > 0 || arcprof_perf_sent(info);
}

/* Takes from `ns` what the runtime spent on the samples before, which the profiler has been charged
 * with. Otherwise code with a deep stack would be blamed for the cost of walking it. */
static uint64_t less_overhead(struct arcprof_sampler *sampler, uint64_t ns)
{
    uint64_t overhead_ns = sampler->overhead_ns;
    sampler->overhead_ns = 0;
    return ns > overhead_ns ? ns - overhead_ns : 0;
}

/* Each tick weighs about the same: giving it all the time since the last would favour the code that
 * follows a wait. A thread that often waits meets more or fewer ticks by chance, though, so the
 * weights lean a little toward its CPU clock. */
static uint64_t lean_toward_clock(uint64_t ns, int64_t owed_ns)
{
    int64_t period = arcprof_rates.timer_ns, error = owed_ns - (int64_t)ns;
    error = error > period ? error - period : error < -period ? error + period : 0;
    int64_t change = error / CORRECTION, result = (int64_t)ns + (change < period ? change : period);
    return result > 0 ? (uint64_t)result : 0;
}

/* Moves `*last_ns` up to `now_ns`, and returns the distance. */
static uint64_t advance(uint64_t *last_ns, uint64_t now_ns)
{
    uint64_t passed_ns = now_ns > *last_ns ? now_ns - *last_ns : 0;
    *last_ns += passed_ns;
    return passed_ns;
}

/* Returns the user time that ticks have counted since the last call, and gives the system time. */
static uint64_t advance_tick_clocks(struct arcprof_sampler *sampler, uint64_t *system_ns)
{
    uint64_t user_ns = advance(&sampler->user_ticks_ns, arcprof_clock_ns(ARCPROF_CLOCK_USER_TICKS));
    *system_ns = advance(&sampler->system_ticks_ns,
                         arcprof_clock_ns(ARCPROF_CLOCK_TICKS) - sampler->user_ticks_ns);
    return user_ns;
}

/* A perf event sees all user time, so what is still owed was spent in the kernel. A thread that
 * shares its CPU may meet only half of its ticks, and each then stands for more. That needs an
 * event which is so frequent that little user time can be owed. */
static uint64_t kernel_time_beside_perf(uint64_t ticked_ns, uint64_t owed_ns)
{
    bool is_frequent = arcprof_rates.weight_ns <= arcprof_rates.tick_ns / FREQUENT_SIGNALS_PER_TICK;
    uint64_t most_ns = is_frequent ? 2 * ticked_ns : ticked_ns;
    return most_ns < owed_ns ? most_ns : owed_ns;
}

/* A timer's signal can be late for two reasons. After a long system call, the time belongs to the
 * code that made it. After user time with the signal blocked, nobody knows where it went. */
static struct attribution attribute_tick(struct arcprof_sampler *sampler, unsigned periods)
{
    const struct arcprof_account *account = &sampler->account;
    uint64_t system_ns, user_ns = advance_tick_clocks(sampler, &system_ns);
    uint64_t period = arcprof_rates.timer_ns;
    uint64_t owed_ns = account->owed_ns > 0 ? (uint64_t)account->owed_ns : 0;
    bool has_perf = sampler->sources.perf.page != NULL;
    if ((int64_t)user_ns > arcprof_account_slack_ns())
        return (struct attribution){0, owed_ns, ARCPROF_MARK_SIGNAL_BLOCKED};

    struct attribution result = {.cause = ARCPROF_MARK_KERNEL};
    if (!arcprof_rates.can_sample_kernel)
        result.unsampled_ns = system_ns;
    else if (has_perf)
        result.sampled_ns = kernel_time_beside_perf(system_ns, owed_ns);
    if (!has_perf)
        result.sampled_ns = lean_toward_clock(less_overhead(sampler, periods * period),
                                              account->owed_ns - (int64_t)result.unsampled_ns);
    return result;
}

/* The first signal of each period stands for the mean period. An event is silent in the kernel, so
 * after a longer gap only the last period belongs to this code. Kernel time is left to the ticks,
 * and what they clearly miss is unsampled. */
static struct attribution attribute_perf(struct arcprof_sampler *sampler)
{
    const struct arcprof_perf_event *event = &sampler->sources.perf;
    uint64_t ns = less_overhead(sampler, advance(&sampler->perf_cpu_ns, sampler->account.cpu_ns));
    if (!event->page)
        return (struct attribution){0};
    if (event->signals == 0)
        ns = arcprof_rates.weight_ns;
    else if (ns > event->period_ns + event->period_ns / 2)
        ns = event->period_ns;
    int64_t missed_ns = sampler->account.owed_ns - (int64_t)ns - arcprof_account_slack_ns();
    return (struct attribution){ns, missed_ns > 0 ? (uint64_t)missed_ns : 0, ARCPROF_MARK_KERNEL};
}

/* Returns the profile that has got a sample, or NULL. */
static struct arcprof_thread_profile *record(struct arcprof_sampler *sampler,
                                             struct arcprof_thread_profile *profile,
                                             const ucontext_t *context, struct attribution time)
{
    if (!profile) {
        if (arcprof_is_recording())
            arcprof_run_lose_sample();
        return NULL;
    }
    arcprof_account_charge_mark(&sampler->account, profile, time.cause, time.unsampled_ns);
    if (time.sampled_ns == 0)
        return NULL;
    uint32_t frame = arcprof_walk_stack(sampler, context);
    profile = arcprof_current_profile_peek();
    arcprof_account_charge_sample(&sampler->account, profile, frame, time.sampled_ns);
    return frame ? profile : NULL;
}

/* The account keeps ticks in line with the CPU clock only while a profile is recorded. Otherwise
 * that is done here, or profil() would count a third too many ticks on a busy machine. */
static void tell_listener(struct arcprof_sampler *sampler, const ucontext_t *context,
                          struct attribution time, bool follows_clock)
{
    arcprof_sample_listener *listen = listener;
    uint64_t ns = listen ? time.sampled_ns : 0;
    if (ns == 0 || time.unsampled_ns > 0 || follows_clock) {
        sampler->listened_cpu_ns = sampler->account.cpu_ns;
    } else {
        ns = lean_toward_clock(ns, (int64_t)(sampler->account.cpu_ns - sampler->listened_cpu_ns));
        sampler->listened_cpu_ns += ns;
    }
    if (ns > 0)
        listen(arcprof_context_pc(context), ns);
}

void arcprof_take_sample(const siginfo_t *info, const ucontext_t *context)
{
    struct arcprof_sampler *sampler = arcprof_thread.sampler;
    if (!sampler)
        return;
    struct arcprof_thread_profile *profile = arcprof_account_update(&sampler->account);
    unsigned periods = arcprof_tick_timer_periods(info);
    struct attribution time = periods ? attribute_tick(sampler, periods) : attribute_perf(sampler);
    tell_listener(sampler, context, time, profile || sampler->sources.perf.page);
    profile = record(sampler, profile, context, time);
    if (periods)
        arcprof_sources_review_tick(sampler, profile);
    else
        arcprof_sources_review_perf(sampler, info);
    sampler->overhead_ns += arcprof_account_charge_overhead(&sampler->account);
}

static void review_silence(struct arcprof_sampler *sampler)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (!arcprof_is_sandboxed() && arcprof_gate.active) {
        arcprof_account_update(&sampler->account);
        arcprof_sources_review_silence(sampler);
    }
    arcprof_guard_leave(&guard);
}

void arcprof_sampler_check_before_wait(void)
{
    struct arcprof_thread *thread = &arcprof_thread;
    struct arcprof_sampler *sampler = thread->sampler;
    thread->waits_before_check = MOST_WAITS_BETWEEN_CHECKS;
    if (!sampler || arcprof_current_guard || arcprof_is_sandboxed() || !arcprof_is_recording())
        return;
    uint64_t now_ns = arcprof_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (now_ns < sampler->wait_check_cpu_ns || now_ns < sampler->account.cpu_ns)
        return; /* This is a child of vfork(), with a clock of its own. */
    /* Aim for a check every tick or so of CPU time. */
    bool is_early = advance(&sampler->wait_check_cpu_ns, now_ns) < arcprof_rates.tick_ns;
    unsigned waits = is_early ? 2U * thread->waits_between_checks + 1 : 1;
    thread->waits_before_check = thread->waits_between_checks =
        (uint16_t)(waits < MOST_WAITS_BETWEEN_CHECKS ? waits : MOST_WAITS_BETWEEN_CHECKS);
    if (now_ns - sampler->account.cpu_ns > (uint64_t)SILENT_TICKS * arcprof_rates.timer_ns)
        review_silence(sampler);
}

void arcprof_sampler_charge_work(void (*work)(void))
{
    struct arcprof_sampler *sampler = arcprof_is_sandboxed() ? NULL : arcprof_thread.sampler;
    if (sampler)
        arcprof_account_update(&sampler->account);
    work();
    if (!sampler)
        return;
    sampler->overhead_ns += arcprof_account_charge_overhead(&sampler->account);
    advance_tick_clocks(sampler, &(uint64_t){0});
}

void arcprof_sampler_flush_thread(void)
{
    struct arcprof_sampler *sampler = arcprof_thread.sampler;
    if (!sampler || arcprof_is_sandboxed())
        return;
    if (arcprof_account_update(&sampler->account) &&
        sampler->account.owed_ns > arcprof_account_slack_ns())
        arcprof_sources_review_silence(sampler);
    arcprof_account_flush(&sampler->account);
}

void arcprof_sampler_flush_process(void)
{
    arcprof_sampler_flush_thread();
    if (!arcprof_is_sandboxed())
        arcprof_accounts_flush_process();
}

void arcprof_sampler_restart_account(void)
{
    struct arcprof_sampler *sampler = arcprof_thread.sampler;
    if (!arcprof_is_sandboxed())
        arcprof_accounts_restart(sampler ? &sampler->account : NULL);
}
