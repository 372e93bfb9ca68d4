/* What interrupts a thread for a sample: a timer on its CPU clock, which fires at most once a
 * kernel tick, and for higher rates a perf event as well. Neither holds a descriptor, or outlives
 * exec. */
#ifndef RUNTIME_LINUX_TIMERS_H
#define RUNTIME_LINUX_TIMERS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Ignored by default, so a sample is harmless after exec(), or after a reset of every handler. */
#define ARCPROF_SIGNAL SIGURG

struct arcprof_rates {
    uint32_t weight_per_second;
    uint32_t weight_ns, timer_ns, tick_ns;
    bool uses_perf;
    bool fell_back; /* perf events were needed, and refused */
};

extern struct arcprof_rates arcprof_rates;

/* Reads ARCPROF_HZ. */
void arcprof_rates_init(void);

struct arcprof_timers {
    bool running;
    int timer;
    void *perf_page; /* NULL without a perf event */
};

/* For the calling thread. A thread that is refused a perf event goes on with its timer. */
void arcprof_timers_start(struct arcprof_timers *timers);
void arcprof_timers_stop(struct arcprof_timers *timers);

/* Whether a signal is ours. `periods` is then the timer's periods since its last signal, or 0 if it
 * comes from a perf event. */
bool arcprof_timers_sent(const siginfo_t *info, unsigned *periods);

#endif
