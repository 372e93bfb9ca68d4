/* Simulates threads that wake, work and sleep under a kernel that ticks every 4 ms. */
#include "runtime/linux/sample/lockstep.h"
#include "test/unit/unit.h"

#include <glib.h>

#define US UINT64_C(1000)
#define MS (1000 * US)

enum { TICK_NS = 4 * MS };

struct simulation {
    struct arcprof_thread_usage now;
    struct arcprof_lockstep lockstep;
    unsigned verdicts[ARCPROF_LOCKSTEP_WAKES_TOO_OFTEN + 1]; /* how often each was given */
};

static void observe(struct simulation *thread, bool at_tick)
{
    thread->verdicts[arcprof_lockstep_observe(&thread->lockstep, &thread->now, TICK_NS, at_tick)]++;
}

/* The runtime observes a thread at each tick that it meets, and before some of its waits. */
static void run_for(struct simulation *thread, uint64_t work_ns)
{
    struct arcprof_thread_usage *now = &thread->now;
    for (uint64_t end_ns = now->wall_ns + work_ns; now->wall_ns < end_ns;) {
        uint64_t step_ns = MIN(TICK_NS - now->wall_ns % TICK_NS, end_ns - now->wall_ns);
        now->wall_ns += step_ns;
        now->cpu_ns += step_ns;
        if (now->wall_ns % TICK_NS == 0) {
            now->ticked_ns += TICK_NS;
            observe(thread, true);
        }
    }
}

static void run_round(struct simulation *thread, uint64_t wake_ns, uint64_t work_ns)
{
    thread->now.wall_ns = MAX(wake_ns, thread->now.wall_ns);
    run_for(thread, work_ns);
    if (thread->now.sleeps++ % 4 == 0)
        observe(thread, false);
}

START_TEST(a_loop_on_a_timer_is_found_at_any_phase)
{
    static const uint64_t periods_ms[] = {4, 8, 10, 20, 50, 100};
    for (uint64_t phase_ns = 50 * US; phase_ns < TICK_NS; phase_ns += 250 * US) {
        /* Work of 2 ms at 10 ms, or of 4 ms at any period, meets just the ticks that it should. */
        for (uint64_t work_ms = 1; work_ms < MIN(periods_ms[_i], 7); work_ms++) {
            struct simulation thread = {0};
            for (uint64_t round = 0; round < 100; round++)
                run_round(&thread, phase_ns + round * periods_ms[_i] * MS, work_ms * MS);
            ck_assert_msg(thread.verdicts[ARCPROF_LOCKSTEP_FOUND] > 0, "%d ms from %d us",
                          (int)work_ms, (int)(phase_ns / US));
        }
    }
}
END_TEST

START_TEST(random_wakes_are_left_alone)
{
    GRand *random = g_rand_new_with_seed((guint32)_i);
    int longest_work_ns = (int)(200 * US) << _i, longest_sleep_ns = 20 * MS;
    struct simulation thread = {0};
    while (thread.verdicts[ARCPROF_LOCKSTEP_ABSENT] < 50)
        run_round(&thread,
                  thread.now.wall_ns + (uint64_t)g_rand_int_range(random, 1, longest_sleep_ns),
                  (uint64_t)g_rand_int_range(random, 1, longest_work_ns));
    ck_assert_uint_eq(thread.verdicts[ARCPROF_LOCKSTEP_FOUND], 0);
    g_rand_free(random);
}
END_TEST

/* The wakes are random and the ticks are fair, so only the preemptions give the contention away. */
START_TEST(short_bursts_that_compete_for_a_cpu_are_found)
{
    static const struct {
        uint64_t work_ns, rounds_per_preemption;
        bool is_found;
    } cases[] = {{2 * MS, 2, true}, {2 * MS, 10, false}, {30 * MS, 1, false}, {100 * US, 1, false}};
    GRand *random = g_rand_new_with_seed(1);
    struct simulation thread = {0};
    for (uint64_t round = 0; round < 40; round++) {
        thread.now.preemptions += round % cases[_i].rounds_per_preemption == 0;
        run_round(&thread, thread.now.wall_ns + (uint64_t)g_rand_int_range(random, 1, 5 * TICK_NS),
                  cases[_i].work_ns);
    }
    ck_assert_int_eq(thread.verdicts[ARCPROF_LOCKSTEP_FOUND] > 0, cases[_i].is_found);
    g_rand_free(random);
}
END_TEST

START_TEST(one_contended_burst_among_idle_wakes_is_left_alone)
{
    struct simulation thread = {.now.preemptions = 20};
    run_round(&thread, 0, 60 * MS);
    for (uint64_t round = 1; round < 40; round++)
        run_round(&thread, round * 100 * MS + US, 10 * US);
    ck_assert_uint_eq(thread.verdicts[ARCPROF_LOCKSTEP_FOUND], 0);
}
END_TEST

START_TEST(a_ping_pong_is_too_fast_for_a_perf_event)
{
    struct simulation thread = {0};
    for (uint64_t round = 0; round < 100000; round++)
        run_round(&thread, 1 + round * 10 * US, 4 * US);
    ck_assert_uint_eq(thread.verdicts[ARCPROF_LOCKSTEP_FOUND], 0);
    ck_assert_uint_gt(thread.verdicts[ARCPROF_LOCKSTEP_WAKES_TOO_OFTEN], 0);
}
END_TEST

START_TEST(long_bursts_are_sampled_well_whenever_they_start)
{
    struct simulation thread = {0};
    for (uint64_t round = 0; round < 100; round++)
        run_round(&thread, round * 1000 * MS, 300 * MS);
    ck_assert_uint_eq(thread.verdicts[ARCPROF_LOCKSTEP_FOUND], 0);
}
END_TEST

/* The thread never sleeps. It runs in slices of 2 ms, which a loop on a timer either fits between
 * the ticks or, for comparison, starts at random. */
START_TEST(a_thread_that_loses_its_cpu_at_each_tick_is_found)
{
    bool is_hidden = _i == 0;
    GRand *random = g_rand_new_with_seed((guint32)_i);
    struct simulation thread = {0};
    for (uint64_t slice = 0; slice < (is_hidden ? 100 : 20000); slice++) {
        uint64_t phase_ns = is_hidden ? MS : (uint64_t)g_rand_int_range(random, 0, TICK_NS);
        thread.now.wall_ns = 2 * slice * TICK_NS + phase_ns;
        run_for(&thread, 2 * MS);
        thread.now.preemptions++;
    }
    run_for(&thread, TICK_NS);
    ck_assert_int_eq(thread.verdicts[ARCPROF_LOCKSTEP_FOUND] > 0, is_hidden);
    g_rand_free(random);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_loop_on_a_timer_is_found_at_any_phase, 0, 6);
    tcase_add_loop_test(tests, random_wakes_are_left_alone, 0, 9);
    tcase_add_loop_test(tests, short_bursts_that_compete_for_a_cpu_are_found, 0, 4);
    tcase_add_test(tests, one_contended_burst_among_idle_wakes_is_left_alone);
    tcase_add_test(tests, a_ping_pong_is_too_fast_for_a_perf_event);
    tcase_add_test(tests, long_bursts_are_sampled_well_whenever_they_start);
    tcase_add_loop_test(tests, a_thread_that_loses_its_cpu_at_each_tick_is_found, 0, 4);
}
