/* Turns the signals of a thread's timer and perf event into samples. Sampling goes on from the
 * moment the runtime is loaded, whether or not a profile is being recorded. */
#ifndef RUNTIME_LINUX_SAMPLE_SAMPLER_H
#define RUNTIME_LINUX_SAMPLE_SAMPLER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* Hears of every sample, in the sampled thread's signal handler, with all signals blocked. */
typedef void arcprof_sample_listener(uintptr_t pc, uint64_t cpu_ns);

/* Sets the one listener, or none. False, and no change, if the caller is not being sampled. */
bool arcprof_sampler_listen(arcprof_sample_listener *listener);

bool arcprof_is_sample_signal(const siginfo_t *info);

/* Call it when the thread is about to wait. A thread that runs only between the kernel's ticks gets
 * no signal, so nothing else would notice it. Most calls only count down. */
void arcprof_sampler_check_before_wait(void);

/* The rest are called inside a guard. */

/* Takes a sample of the calling thread. */
void arcprof_take_sample(const siginfo_t *info, const ucontext_t *context);

/* Does some long work of the runtime's, during which no sample can be taken, and charges its time
 * to the profiler. */
void arcprof_sampler_charge_work(void (*work)(void));

/* Accounts for the CPU time that the calling thread has used since its last sample. */
void arcprof_sampler_flush_thread(void);

/* Does the same, and then accounts for the time of threads that no sample reached. */
void arcprof_sampler_flush_process(void);

/* Forgets the CPU time that the process has used so far. */
void arcprof_sampler_restart_account(void);

#endif
