#include "runtime/linux/sample/lockstep.h"

#include <string.h>

enum {
    /* A thread that sleeps less than once in this many ticks of CPU time is sampled well enough
     * whenever it wakes. */
    LONG_BURST_TICKS = 25,
    SHORTEST_LOOP_NS = 80000,
    LEAST_SWITCHES = 8,
    SWITCHES_TO_JUDGE_RATE = 64,
    SLEEPS_TO_JUDGE_CONTENTION = 24,
    LEAST_WAKES = 12,
    MOST_WAKES = 64,
    /* The two clocks may count the way into and out of each sleep differently. */
    CLOCK_ERROR_PER_SLEEP_NS = 10000,
    TENTHS = 10,
};

void arcprof_lockstep_start(struct arcprof_lockstep *lockstep,
                            const struct arcprof_thread_usage *now)
{
    lockstep->start = *now;
    lockstep->sleeps_at_last_tick = lockstep->sleeps_last_seen = now->sleeps;
    lockstep->cpu_ns_at_last_sleep = now->cpu_ns;
    lockstep->wakes = 0;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* True if the ticks met are over a quarter, and over 4.5 standard errors, off the CPU time. Their
 * variance is at most their number, and at most a quarter for each stretch on the CPU. */
static bool meets_wrong_number_of_ticks(const struct arcprof_thread_usage *used, uint32_t tick_ns)
{
    uint64_t most_ns = larger(used->cpu_ns, used->ticked_ns);
    uint64_t error_ns = most_ns - smaller(used->cpu_ns, used->ticked_ns);
    error_ns -= smaller(error_ns, used->sleeps * CLOCK_ERROR_PER_SLEEP_NS);
    uint64_t switches = used->sleeps + used->preemptions;
    if (switches < LEAST_SWITCHES || error_ns < used->cpu_ns / 4)
        return false;
    uint64_t error = error_ns * TENTHS / tick_ns;
    uint64_t variance =
        smaller(most_ns * TENTHS * TENTHS / tick_ns, switches * TENTHS * TENTHS / 4);
    return error * error > 20 * variance + (uint64_t)9 * TENTHS * TENTHS;
}

/* True if the thread works for about a tick at a time, and often loses its CPU. It then gets the
 * CPU back at ticks, so they favour some parts of its work even if their number is right. Much
 * shorter bursts show in that number, and much longer ones are sampled well. */
static bool competes_for_cpu(const struct arcprof_thread_usage *used, uint32_t tick_ns)
{
    return used->sleeps >= SLEEPS_TO_JUDGE_CONTENTION && 3 * used->preemptions >= used->sleeps &&
           used->cpu_ns > used->sleeps * tick_ns / 8 && used->cpu_ns < used->sleeps * tick_ns * 4;
}

/* Adds a tick to the histogram of each period, and returns true if one is far from even. That is
 * Pearson's chi-squared test, with a bound that chance passes about once in a million windows. */
static bool wakes_periodically(struct arcprof_lockstep *lockstep, uint64_t wall_ns,
                               uint32_t tick_ns)
{
    if (lockstep->wakes % MOST_WAKES == 0) {
        lockstep->wakes = 0;
        lockstep->first_wake_ns = wall_ns;
        memset(lockstep->histograms, 0, sizeof lockstep->histograms);
        memset(lockstep->sum_of_squares, 0, sizeof lockstep->sum_of_squares);
    }
    uint32_t tick = (uint32_t)((wall_ns - lockstep->first_wake_ns + tick_ns / 2) / tick_ns);
    uint32_t wakes = ++lockstep->wakes;
    uint8_t *histogram = lockstep->histograms;
    bool is_uneven = false;
    for (uint32_t period = 2; period <= ARCPROF_LONGEST_PERIOD; histogram += period++) {
        uint16_t *squares = &lockstep->sum_of_squares[period];
        *squares = (uint16_t)(*squares + 2 * histogram[tick % period]++ + 1);
        is_uneven |= period * *squares > wakes * (wakes + 4 * period + 24);
    }
    return is_uneven && wakes >= LEAST_WAKES;
}

static enum arcprof_lockstep_verdict judge(struct arcprof_lockstep *lockstep,
                                           const struct arcprof_thread_usage *now, uint32_t tick_ns,
                                           bool has_just_woken)
{
    const struct arcprof_thread_usage *start = &lockstep->start;
    struct arcprof_thread_usage used = {now->wall_ns - start->wall_ns, now->cpu_ns - start->cpu_ns,
                                        now->ticked_ns - start->ticked_ns,
                                        now->sleeps - start->sleeps,
                                        now->preemptions - start->preemptions};
    uint64_t switches = used.sleeps + used.preemptions;
    if (switches > SWITCHES_TO_JUDGE_RATE && switches * SHORTEST_LOOP_NS > used.wall_ns)
        return ARCPROF_LOCKSTEP_WAKES_TOO_OFTEN;
    if (meets_wrong_number_of_ticks(&used, tick_ns))
        return ARCPROF_LOCKSTEP_FOUND;
    if (now->cpu_ns - lockstep->cpu_ns_at_last_sleep > (uint64_t)LONG_BURST_TICKS * tick_ns)
        return ARCPROF_LOCKSTEP_ABSENT;
    if ((has_just_woken && wakes_periodically(lockstep, now->wall_ns, tick_ns)) ||
        (lockstep->wakes >= LEAST_WAKES && competes_for_cpu(&used, tick_ns)))
        return ARCPROF_LOCKSTEP_FOUND;
    return larger(used.cpu_ns, used.ticked_ns) >= (uint64_t)ARCPROF_LOCKSTEP_WINDOW * tick_ns
               ? ARCPROF_LOCKSTEP_ABSENT
               : ARCPROF_LOCKSTEP_UNDECIDED;
}

enum arcprof_lockstep_verdict arcprof_lockstep_observe(struct arcprof_lockstep *lockstep,
                                                       const struct arcprof_thread_usage *now,
                                                       uint32_t tick_ns, bool at_tick)
{
    if (now->sleeps != lockstep->sleeps_last_seen) {
        lockstep->sleeps_last_seen = now->sleeps;
        lockstep->cpu_ns_at_last_sleep = now->cpu_ns;
    }
    bool has_just_woken = at_tick && now->sleeps != lockstep->sleeps_at_last_tick;
    if (at_tick)
        lockstep->sleeps_at_last_tick = now->sleeps;
    enum arcprof_lockstep_verdict verdict = judge(lockstep, now, tick_ns, has_just_woken);
    if (verdict != ARCPROF_LOCKSTEP_UNDECIDED)
        arcprof_lockstep_start(lockstep, now);
    return verdict;
}
