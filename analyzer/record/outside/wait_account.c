#include "analyzer/record/outside/wait_account.h"

#include <math.h>

/* The count of a running thread's CPU time lags by up to a tick. */
#define LONGEST_TICK_NS 1e7
#define STANDARD_ERRORS 4

static void add_sample(struct wait_account *account, uint32_t frame, int64_t ns)
{
    if (!account->samples)
        account->samples = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    int64_t *part = g_hash_table_lookup(account->samples, GUINT_TO_POINTER(frame));
    if (!part)
        g_hash_table_insert(account->samples, GUINT_TO_POINTER(frame), part = g_new0(int64_t, 1));
    *part += ns;
    account->sampled_ns += ns;
    account->sample_count++;
}

void wait_account_add(struct wait_account *account, struct thread_look look, int64_t first_ns,
                      struct gmon_profile *profile)
{
    const struct thread_look *last = &account->last;
    int64_t interval_ns = look.time_ns - last->time_ns;
    bool is_blocked = look.wait != GMON_NONE;
    /* The counts start again if another thread calls exec and so takes this one's id. */
    if (last->time_ns == 0 || look.cpu_ns < last->cpu_ns) {
        account->ready_ns += first_ns > 0 ? look.ready_ns : 0;
        if (is_blocked)
            GMON_FRAME(profile, look.wait)->weight += (uint64_t)first_ns;
    } else if (is_blocked && last->wait != GMON_NONE && wait_account_has_slept(account, &look)) {
        GMON_FRAME(profile, look.wait)->weight += (uint64_t)interval_ns;
    } else {
        int64_t ready_ns = look.ready_ns - last->ready_ns;
        account->ready_ns += ready_ns;
        if (look.has_counts || is_blocked)
            account->blocked_ns += interval_ns - (look.cpu_ns - last->cpu_ns) - ready_ns;
        if (is_blocked)
            add_sample(account, look.wait, interval_ns);
    }
    account->last = look;
}

/* The kernel's counts also leave out the time that a hypervisor or a CPU quota took from a thread.
 * So the waits get no more than their samples make plausible, and the rest is time without a CPU.
 */
int64_t wait_account_flush(struct wait_account *account, struct gmon_profile *profile)
{
    double sampled_ns = (double)account->sampled_ns, unexplained_ns = (double)account->blocked_ns;
    if (account->samples) {
        double most_ns = sampled_ns * (1 + STANDARD_ERRORS / sqrt((double)account->sample_count));
        double blocked_ns = CLAMP(unexplained_ns, 0, most_ns);
        GHashTableIter each;
        g_hash_table_iter_init(&each, account->samples);
        for (void *frame, *part; g_hash_table_iter_next(&each, &frame, &part);)
            GMON_FRAME(profile, GPOINTER_TO_UINT(frame))->weight +=
                (uint64_t)((double)*(int64_t *)part * blocked_ns / MAX(sampled_ns, 1));
        unexplained_ns -= blocked_ns;
        g_hash_table_unref(account->samples);
    }
    int64_t ready_ns = account->ready_ns;
    *account = (struct wait_account){.last = account->last};
    return MAX(ready_ns, 0) + (unexplained_ns > LONGEST_TICK_NS ? (int64_t)unexplained_ns : 0);
}
