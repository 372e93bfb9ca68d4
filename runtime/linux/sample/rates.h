/* How often threads are sampled, from ARCPROF_HZ and from what the kernel offers. */
#ifndef RUNTIME_LINUX_SAMPLE_RATES_H
#define RUNTIME_LINUX_SAMPLE_RATES_H

#include <stdbool.h>
#include <stdint.h>

struct arcprof_rates {
    uint32_t weight_per_second; /* the rate that the profile states */
    uint32_t weight_ns;         /* the CPU time that one unit of a frame's weight stands for */
    uint32_t timer_ns;          /* the period of each thread's tick timer */
    uint32_t tick_ns;           /* the kernel's */
    bool uses_perf;             /* the rate is above the tick's, so each thread has a perf event */
    bool fell_back;             /* the rate that was asked for needed perf events, and has none */
    /* The kernel sends a timer's signal only as the thread returns to user mode. Otherwise a tick
     * in the kernel would interrupt a wait, and only ticks in user mode can be sampled. */
    bool can_sample_kernel;
};

extern struct arcprof_rates arcprof_rates;

void arcprof_rates_init(void);

#endif
