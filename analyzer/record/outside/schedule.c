#include "analyzer/record/outside/schedule.h"

enum {
    /* The interval grows with the run, so that a short run gets enough looks too. */
    SHORTEST_INTERVAL_NS = 4000000,
    LONGEST_INTERVAL_NS = 10000000,
    LOOKS_BEFORE_GROWTH = 200,
    /* It grows further to keep the cost within one part in so many of a CPU. */
    COST_RATIO_FOR_FEW = 70,
    COST_RATIO_FOR_MANY = 16,
    FEW_THREADS = 16,
    /* Of many threads that sleep, a poll looks at about this many. But the end of a wait is noticed
     * within one part in so many of its length. */
    SLEEPERS_PER_POLL = 64,
    WAIT_PRECISION = 16,
    COST_SMOOTHING = 16,
};

void schedule_init(struct schedule *schedule, int64_t now_ns)
{
    *schedule =
        (struct schedule){.start_ns = now_ns, .random = g_rand_new_with_seed((guint32)now_ns)};
    schedule_next(schedule, now_ns, 0, 0);
}

void schedule_clear(struct schedule *schedule)
{
    g_rand_free(schedule->random);
}

void schedule_next(struct schedule *schedule, int64_t now_ns, int64_t cost_ns, guint thread_count)
{
    int64_t ratio = CLAMP(COST_RATIO_FOR_FEW * FEW_THREADS / MAX(thread_count, 1),
                          COST_RATIO_FOR_MANY, COST_RATIO_FOR_FEW);
    /* One slow poll, such as the first to read a library, hardly delays the next. */
    cost_ns = MIN(cost_ns, 4 * schedule->interval_ns / ratio);
    schedule->cost_ns += (cost_ns - schedule->cost_ns) / COST_SMOOTHING;
    int64_t wanted_ns = CLAMP((now_ns - schedule->start_ns) / LOOKS_BEFORE_GROWTH,
                              SHORTEST_INTERVAL_NS, LONGEST_INTERVAL_NS);
    schedule->interval_ns = MAX(wanted_ns, schedule->cost_ns * ratio);
    /* No loop on a timer can keep step with intervals of random length. */
    schedule->last_ns = now_ns;
    schedule->next_ns = now_ns + (int64_t)((double)schedule->interval_ns *
                                           g_rand_double_range(schedule->random, 0.5, 1.5));
}

int64_t schedule_rest_ns(const struct schedule *schedule, int64_t blocked_ns, guint thread_count)
{
    return MIN(blocked_ns / WAIT_PRECISION,
               schedule->interval_ns * (thread_count / SLEEPERS_PER_POLL));
}
