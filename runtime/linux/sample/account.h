/* Keeps a thread's samples in line with its CPU clock, so that time which no sample saw is shown
 * instead of lost. Call these inside a guard. */
#ifndef RUNTIME_LINUX_SAMPLE_ACCOUNT_H
#define RUNTIME_LINUX_SAMPLE_ACCOUNT_H

#include "runtime/linux/store/thread_profile.h"

enum { ARCPROF_RECENT_SAMPLES = 256 };

struct arcprof_account {
    uint64_t cpu_ns; /* the thread's clock when it was last read */
    int64_t owed_ns; /* CPU time that no frame has been charged with; negative if they got more */
    /* Time that has been charged to the program and to the profiler, but not yet to a frame,
     * because it is less than a unit of weight. */
    uint32_t program_carry_ns, profiler_carry_ns;
    enum arcprof_mark cause; /* why the thread has no samples, or 0 while it has */

    /* The samples since arcprof_account_keep_samples(), which can still be taken back. */
    struct arcprof_thread_profile *recent_profile;
    uint32_t recent_count;
    struct {
        uint32_t frame, weight;
    } recent[ARCPROF_RECENT_SAMPLES];
};

/* Whether a run has begun and is not paused. */
bool arcprof_is_recording(void);

/* CPU time and samples may differ by this much before the difference means anything. */
int64_t arcprof_account_slack_ns(void);

/* Empties the account of a new thread, or of the thread of a new child. */
void arcprof_account_init(struct arcprof_account *account);

/* Reads the thread's clock. Returns the thread's profile, which now has that CPU time, or NULL if
 * the time is not being recorded. The functions below take that profile. */
struct arcprof_thread_profile *arcprof_account_update(struct arcprof_account *account);

/* Counts a sample of `ns` at `frame`, or a lost sample if that is 0. */
void arcprof_account_charge_sample(struct arcprof_account *account,
                                   struct arcprof_thread_profile *profile, uint32_t frame,
                                   uint64_t ns);

/* Charges up to `ns` of the time that is owed to a mark, in whole units of weight. */
void arcprof_account_charge_mark(struct arcprof_account *account,
                                 struct arcprof_thread_profile *profile, enum arcprof_mark mark,
                                 uint64_t ns);

/* Charges the time since the last update to the profiler, and returns it. */
uint64_t arcprof_account_charge_overhead(struct arcprof_account *account);

/* These end the list of recent samples. The second takes them back, so their time is owed again. */
void arcprof_account_keep_samples(struct arcprof_account *account);
void arcprof_account_withdraw_samples(struct arcprof_account *account);

/* Leaves the time that is owed to the thread's profile, as when the thread ends or pauses. */
void arcprof_account_flush(struct arcprof_account *account);

/* Notes that some thread has no account, for this cause. */
void arcprof_accounts_note_missing_thread(enum arcprof_mark cause);

/* Records the process's CPU time that no thread has flushed, as at exit. */
void arcprof_accounts_flush_process(void);

/* Forgets the CPU time that the process has used so far. `account` is the caller's, or NULL. */
void arcprof_accounts_restart(struct arcprof_account *account);

#endif
