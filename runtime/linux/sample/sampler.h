/* Samples each thread by its own CPU clock. Sampling goes on from the moment the runtime is loaded,
 * whether or not a profile is being recorded. */
#ifndef RUNTIME_LINUX_SAMPLER_H
#define RUNTIME_LINUX_SAMPLER_H

#include <stdint.h>
#include <ucontext.h>

/* Hears of every sample, in the sampled thread's signal handler, with all signals blocked. */
typedef void arcprof_sample_listener(uintptr_t pc, uint64_t cpu_ns);

/* Sets the one listener, or none. Returns 0, or -1 with errno if the caller cannot be sampled. */
int arcprof_sampler_listen(arcprof_sample_listener *listener);

/* The rest are called inside a guard. */

/* Takes a sample of the calling thread, on a signal from its timer after `periods` periods, or from
 * its perf event if that is 0. */
void arcprof_sampler_take(const ucontext_t *context, unsigned periods);

/* Accounts for the CPU time that the calling thread has used since its last sample. */
void arcprof_sampler_settle_thread(void);

/* The same, and then for the time of threads that no sample reached. */
void arcprof_sampler_settle_process(void);

/* Starts the account of this process's CPU time afresh. */
void arcprof_sampler_restart_account(void);

#endif
