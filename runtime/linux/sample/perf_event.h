/* A perf event that signals the calling thread by its own CPU time, whatever the kernel's tick
 * does. It fires in user mode only, since a signal in the kernel would interrupt a system call. It
 * holds no descriptor, and passes neither to a child nor through exec. Call these inside a guard.
 */
#ifndef RUNTIME_LINUX_SAMPLE_PERF_EVENT_H
#define RUNTIME_LINUX_SAMPLE_PERF_EVENT_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct arcprof_perf_event {
    void *page; /* a mapping that keeps the event alive; NULL if there is no event */
    int signal;
    uint32_t mean_period_ns, periods_per_tick;
    uint32_t period_ns;
    uint32_t signals, signals_to_send; /* with this period */
    int64_t drift_ns; /* by how much the periods so far have been longer than the mean */
};

/* The highest rate at which the kernel will not throttle an event, or 0 if there is none. */
uint32_t arcprof_perf_highest_rate(uint32_t tick_rate);

/* Whether the kernel grants an event. Asking can take 10 ms. */
bool arcprof_perf_is_granted(void);

/* Opens no more events in this process or its children. */
void arcprof_perf_forbid(void);

/* Starts an event, or returns false if the kernel refuses one. Any fixed period keeps step with
 * some loop, so the period changes at random after each tick's worth of CPU time. */
bool arcprof_perf_start(struct arcprof_perf_event *event, int signal, uint32_t mean_period_ns,
                        uint32_t tick_ns);

/* Call it after each of the event's signals. False if the event has ended and cannot go on. */
bool arcprof_perf_continue(struct arcprof_perf_event *event, const siginfo_t *info);

/* Any thread may call it. */
void arcprof_perf_stop(struct arcprof_perf_event *event);

/* Whether a sampling signal came from a perf event. */
bool arcprof_perf_sent(const siginfo_t *info);

#endif
