/* Turns a series of looks at one thread into its time in each wait.
 *
 * The kernel counts how long a thread has run and how long it was ready to, so the time for which
 * it was blocked is known. Only how that divides among its waits has to be sampled. An interval in
 * which the thread never ran belongs to one wait for certain. The other intervals are shared out in
 * proportion to the looks that found the thread in each wait. */
#ifndef ANALYZER_RECORD_OUTSIDE_WAIT_ACCOUNT_H
#define ANALYZER_RECORD_OUTSIDE_WAIT_ACCOUNT_H

#include "gmon/model/profile.h"

struct thread_look {
    int64_t time_ns;
    /* The kernel's counts since the thread began: its time on a CPU and in a queue for one, and how
     * often it has been given one. Not every kernel keeps them. */
    bool has_counts;
    int64_t cpu_ns, ready_ns;
    uint64_t runs;
    uint32_t wait; /* the frame of the wait that it is in, or GMON_NONE */
};

/* Start with all fields zero. */
struct wait_account {
    struct thread_look last; /* its time is 0 before the first look */
    /* These cover the intervals in which the thread ran. */
    int64_t blocked_ns, ready_ns, sampled_ns;
    uint64_t sample_count;
    GHashTable *samples; /* from a frame to its int64_t part of `sampled_ns`; may be NULL */
};

/* True if the thread has not been on a CPU between its last look and this one. */
static inline bool wait_account_has_slept(const struct wait_account *account,
                                          const struct thread_look *look)
{
    return account->last.time_ns != 0 && look->has_counts && look->runs == account->last.runs;
}

/* Adds a look, and adds the time that is certain to its frame in `profile`. The first look at a
 * thread stands for `first_ns`, which is 0 if the thread is older than the recording. */
void wait_account_add(struct wait_account *account, struct thread_look look, int64_t first_ns,
                      struct gmon_profile *profile);

/* Adds the sampled time to its frames, and returns the time in which the thread was ready to run.
 * The account then goes on from its last look with nothing owed. */
int64_t wait_account_flush(struct wait_account *account, struct gmon_profile *profile);

#endif
