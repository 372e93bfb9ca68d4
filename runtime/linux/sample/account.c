#include "runtime/linux/sample/account.h"

#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/sample/rates.h"
#include "runtime/linux/store/current_profile.h"
#include "runtime/linux/store/run_state.h"
#include "runtime/linux/store/stacks.h"

enum { SLACK_TICKS = 3, SAMPLES_PER_NAME_CHECK = 64 };

/* Two parts of the process's CPU clock: what its threads have read from their own clocks, and what
 * has been charged to frames, left to a thread profile or dropped during a pause. */
static _Atomic uint64_t process_read_ns, process_accounted_ns;

static _Atomic enum arcprof_mark missing_threads_cause;

bool arcprof_is_recording(void)
{
    return arcprof_gate.open && arcprof_run;
}

int64_t arcprof_account_slack_ns(void)
{
    return (int64_t)arcprof_rates.timer_ns + (int64_t)SLACK_TICKS * arcprof_rates.tick_ns;
}

void arcprof_account_init(struct arcprof_account *account)
{
    account->cpu_ns = 0;
    account->owed_ns = 0;
    account->program_carry_ns = arcprof_rates.weight_ns / 2; /* so weights round to the nearest */
    account->profiler_carry_ns = account->recent_count = 0;
    account->cause = 0;
}

/* Marks `ns` of CPU time as accounted for. A negative value makes it owed again. */
static void pay(struct arcprof_account *account, int64_t ns)
{
    account->owed_ns -= ns;
    process_accounted_ns += (uint64_t)ns;
}

/* The recorder must be able to tell time that the program left out from time that was missed. */
static void note_pause(uint64_t ns)
{
    if (arcprof_run && !arcprof_gate.open)
        __atomic_fetch_add(&arcprof_arena_run_block()->paused_ns, ns, __ATOMIC_RELAXED);
}

static uint64_t read_clock(struct arcprof_account *account)
{
    uint64_t now = arcprof_clock_ns(CLOCK_THREAD_CPUTIME_ID), passed = now - account->cpu_ns;
    account->cpu_ns = now;
    account->owed_ns += (int64_t)passed;
    process_read_ns += passed;
    return passed;
}

struct arcprof_thread_profile *arcprof_account_update(struct arcprof_account *account)
{
    uint64_t passed_ns = read_clock(account);
    struct arcprof_thread_profile *profile =
        arcprof_is_recording() ? arcprof_current_profile() : NULL;
    if (profile) {
        profile->thread.cpu_ns += passed_ns;
        return profile;
    }
    pay(account, (int64_t)passed_ns);
    note_pause(passed_ns);
    return NULL;
}

/* Adds `ns` to a carry, and takes the whole units of weight out of it. */
static uint64_t take_weight(uint32_t *carry_ns, uint64_t ns)
{
    ns += *carry_ns;
    *carry_ns = (uint32_t)(ns % arcprof_rates.weight_ns);
    return ns / arcprof_rates.weight_ns;
}

static void add_to_mark(struct arcprof_thread_profile *profile, enum arcprof_mark mark,
                        uint64_t weight)
{
    uint32_t frame = weight ? arcprof_stacks_find_or_add(profile, 0, mark) : 0;
    if (frame)
        arcprof_stacks_frame(profile, frame)->weight += weight;
}

static void remember(struct arcprof_account *account, struct arcprof_thread_profile *profile,
                     uint32_t frame, uint64_t weight)
{
    if (account->recent_profile != profile)
        account->recent_count = 0;
    account->recent_profile = profile;
    if (account->recent_count < ARCPROF_RECENT_SAMPLES) {
        account->recent[account->recent_count].frame = frame;
        account->recent[account->recent_count++].weight = (uint32_t)weight;
    }
}

void arcprof_account_charge_sample(struct arcprof_account *account,
                                   struct arcprof_thread_profile *profile, uint32_t frame,
                                   uint64_t ns)
{
    pay(account, (int64_t)ns);
    if (!frame) {
        arcprof_run_lose_sample();
        return;
    }
    uint64_t weight = take_weight(&account->program_carry_ns, ns);
    arcprof_stacks_frame(profile, frame)->weight += weight;
    remember(account, profile, frame, weight);
    if (profile->thread.samples++ % SAMPLES_PER_NAME_CHECK == 0)
        arcprof_thread_profile_read_name(profile);
    arcprof_run_update_elapsed();
}

void arcprof_account_charge_mark(struct arcprof_account *account,
                                 struct arcprof_thread_profile *profile, enum arcprof_mark mark,
                                 uint64_t ns)
{
    uint64_t owed_ns = account->owed_ns > 0 ? (uint64_t)account->owed_ns : 0;
    uint64_t weight = (ns < owed_ns ? ns : owed_ns) / arcprof_rates.weight_ns;
    pay(account, (int64_t)(weight * arcprof_rates.weight_ns));
    add_to_mark(profile, mark, weight);
}

uint64_t arcprof_account_charge_overhead(struct arcprof_account *account)
{
    uint64_t before_ns = account->cpu_ns;
    struct arcprof_thread_profile *profile = arcprof_account_update(account);
    uint64_t ns = account->cpu_ns - before_ns;
    if (profile) {
        pay(account, (int64_t)ns);
        add_to_mark(profile, ARCPROF_MARK_PROFILER, take_weight(&account->profiler_carry_ns, ns));
    }
    return ns;
}

void arcprof_account_keep_samples(struct arcprof_account *account)
{
    account->recent_count = 0;
}

void arcprof_account_withdraw_samples(struct arcprof_account *account)
{
    struct arcprof_thread_profile *profile = account->recent_profile;
    if (profile != arcprof_current_profile_peek())
        account->recent_count = 0;
    /* Another thread may have reset the profile since. */
    for (uint32_t i = 0; i < account->recent_count && profile->thread.samples > 0; i++) {
        struct arcprof_frame *frame = arcprof_stacks_frame(profile, account->recent[i].frame);
        uint32_t weight = account->recent[i].weight;
        if (frame->weight >= weight) {
            frame->weight -= weight;
            profile->thread.samples--;
            pay(account, -(int64_t)weight * arcprof_rates.weight_ns);
        }
    }
    account->recent_count = 0;
}

/* Passes the time that a thread still owes on to its profile, which later threads may reuse.
 * Samples match CPU time only on average: a short thread may get none, or more than its due. So the
 * balance is shown as unsampled time only once it passes the slack, and later threads can reduce
 * it. */
static void leave_to_profile(struct arcprof_thread_profile *profile, int64_t ns)
{
    profile->owed_ns += ns;
    uint32_t number = profile->owed_ns > arcprof_account_slack_ns()
                          ? arcprof_stacks_find_or_add(profile, 0, ARCPROF_MARK_UNSAMPLED)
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

/* Charges all that is owed: to the known cause if there is one, and the rest to the profile. */
static void close_balance(struct arcprof_account *account, struct arcprof_thread_profile *profile)
{
    if (account->cause)
        arcprof_account_charge_mark(account, profile, account->cause, UINT64_MAX);
    leave_to_profile(profile, account->owed_ns);
    pay(account, account->owed_ns);
}

void arcprof_account_flush(struct arcprof_account *account)
{
    struct arcprof_thread_profile *profile = arcprof_account_update(account);
    if (profile) {
        arcprof_thread_profile_read_name(profile);
        close_balance(account, profile);
    }
}

void arcprof_accounts_note_missing_thread(enum arcprof_mark cause)
{
    missing_threads_cause = cause;
}

void arcprof_accounts_flush_process(void)
{
    static struct arcprof_account rest;
    uint64_t now = arcprof_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    int64_t unread_ns = (int64_t)(now - process_read_ns);
    rest.owed_ns = (int64_t)(now - process_accounted_ns);
    if (unread_ns > 0)
        note_pause((uint64_t)unread_ns);
    rest.cause = missing_threads_cause;
    if (!arcprof_is_recording() || rest.owed_ns <= arcprof_account_slack_ns())
        return;
    struct arcprof_thread_profile *others = arcprof_thread_profile_for_unknown_threads();
    if (!others)
        return;
    close_balance(&rest, others);
    others->thread.cpu_ns += unread_ns > 0 ? (uint64_t)unread_ns : 0;
    arcprof_thread_profile_release(others);
}

void arcprof_accounts_restart(struct arcprof_account *account)
{
    if (account) {
        read_clock(account);
        account->owed_ns = 0;
        account->recent_count = 0;
    }
    process_read_ns = process_accounted_ns = arcprof_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}
