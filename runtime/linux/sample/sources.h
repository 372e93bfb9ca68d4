/* Chooses what interrupts the calling thread for its samples.
 *
 * Every thread has a tick timer, which is free. A perf event taxes each context switch, so a thread
 * gets one only if ARCPROF_HZ asks for more than the tick gives, or while the tick would mislead:
 * when its wake-ups keep step with the tick, and during its first ticks on a busy machine. Where no
 * event can be had, such samples are counted, so that the report states no precision for them.
 * Call these inside a guard. */
#ifndef RUNTIME_LINUX_SAMPLE_SOURCES_H
#define RUNTIME_LINUX_SAMPLE_SOURCES_H

#include "runtime/linux/sample/thread.h"

/* Starts the sources of a new thread or child. The guard's mask decides which signal they send. */
void arcprof_sources_start(struct arcprof_sampler *sampler);

/* Any thread may call it. */
void arcprof_sources_stop(struct arcprof_sampler *sampler);

/* Call it before the thread blocks SIGURG. */
void arcprof_sources_leave_usual_signal(struct arcprof_sampler *sampler);

/* Call these after a signal of the tick timer and of the perf event. `profile` is the thread's if
 * the signal gave a sample in it, and otherwise NULL. */
void arcprof_sources_review_tick(struct arcprof_sampler *sampler,
                                 struct arcprof_thread_profile *profile);
void arcprof_sources_review_perf(struct arcprof_sampler *sampler, const siginfo_t *info);

/* Call it when the thread has had no signal for some ticks of its CPU time. */
void arcprof_sources_review_silence(struct arcprof_sampler *sampler);

/* Call it in a new child, before any other. */
void arcprof_sources_follow_fork(void);

#endif
