/* Tells whether a thread's wake-ups keep step with the kernel's tick.
 *
 * A sample at the tick is fair only if the tick falls at a random moment of the thread's work. A
 * loop that wakes every 20 ms meets a 4 ms tick at the same point each time, or never. Three
 * signs give that away: the thread meets far more or fewer ticks than its CPU time predicts, the
 * ticks that it meets after waking repeat with a short period, or its short bursts compete for a
 * CPU, which the kernel hands out at ticks. The first sign also shows in a thread that never
 * sleeps, if it loses its CPU to such a loop at each tick. This file only does the arithmetic. */
#ifndef RUNTIME_LINUX_SAMPLE_LOCKSTEP_H
#define RUNTIME_LINUX_SAMPLE_LOCKSTEP_H

#include <stdbool.h>
#include <stdint.h>

enum {
    /* Evidence is gathered over a window of at most this many ticks of CPU time. */
    ARCPROF_LOCKSTEP_WINDOW = 256,
    /* Periods of 2 ticks up to this many are tried. Each also finds its own multiples. */
    ARCPROF_LONGEST_PERIOD = 32,
};

/* A thread's clocks and counters at one moment. */
struct arcprof_thread_usage {
    uint64_t wall_ns, cpu_ns;
    uint64_t ticked_ns; /* CPU time as the ticks count it: a whole tick for each one met */
    uint64_t sleeps, preemptions;
};

struct arcprof_lockstep {
    struct arcprof_thread_usage start; /* of the window */
    uint64_t sleeps_at_last_tick, sleeps_last_seen, cpu_ns_at_last_sleep;

    /* The first ticks that the thread met after waking, as a histogram for each period. */
    uint64_t first_wake_ns;
    uint32_t wakes;
    uint16_t sum_of_squares[ARCPROF_LONGEST_PERIOD + 1];
    uint8_t histograms[ARCPROF_LONGEST_PERIOD * (ARCPROF_LONGEST_PERIOD + 1) / 2];
};

enum arcprof_lockstep_verdict {
    ARCPROF_LOCKSTEP_UNDECIDED,
    ARCPROF_LOCKSTEP_ABSENT,
    ARCPROF_LOCKSTEP_FOUND,
    /* The thread wakes more often than loops on a timer do, and a perf event would slow it. */
    ARCPROF_LOCKSTEP_WAKES_TOO_OFTEN,
};

/* Starts a window. */
void arcprof_lockstep_start(struct arcprof_lockstep *lockstep,
                            const struct arcprof_thread_usage *now);

/* Adds an observation. `at_tick` says that a tick has just interrupted the thread; if any are
 * reported so, all must be. Each verdict but UNDECIDED is about the window, and starts the next. */
enum arcprof_lockstep_verdict arcprof_lockstep_observe(struct arcprof_lockstep *lockstep,
                                                       const struct arcprof_thread_usage *now,
                                                       uint32_t tick_ns, bool at_tick);

#endif
