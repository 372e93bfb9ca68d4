/* A simulated thread, whose true times are known, is looked at as the recorder would. */
#include "analyzer/record/outside/wait_account.h"
#include "test/unit/unit.h"

enum { WAITS = 3, RUNNING = WAITS, READY, STOLEN, STATES };
enum { MS = 1000000, INTERVAL_NS = 10 * MS };

struct simulation {
    GRand *random;
    struct gmon_profile *profile;
    struct wait_account account;
    struct thread_look now;
    int64_t next_look_ns;
    double true_ns[STATES];
};

static struct simulation simulation_new(unsigned seed, bool has_counts)
{
    struct simulation thread = {.random = g_rand_new_with_seed(seed),
                                .profile = gmon_profile_new(),
                                .now = {.time_ns = 1, .has_counts = has_counts},
                                .next_look_ns = 1};
    for (int i = 0; i < WAITS; i++)
        g_array_append_vals(thread.profile->frames, &(struct gmon_frame){.parent = GMON_NONE}, 1);
    return thread;
}

static void advance(struct simulation *thread, int state, int64_t ns)
{
    thread->now.time_ns += ns;
    thread->now.cpu_ns += state == RUNNING && thread->now.has_counts ? ns : 0;
    thread->true_ns[state] += (double)ns;
}

/* As in the kernel, time in the queue for a CPU is counted when it ends. */
static void spend(struct simulation *thread, int state, int64_t ns)
{
    int64_t end_ns = thread->now.time_ns + ns;
    thread->now.wait = state < WAITS ? (uint32_t)state : GMON_NONE;
    thread->now.runs += state == RUNNING;
    while (thread->next_look_ns < end_ns) {
        advance(thread, state, thread->next_look_ns - thread->now.time_ns);
        wait_account_add(&thread->account, thread->now, 0, thread->profile);
        thread->next_look_ns +=
            g_rand_int_range(thread->random, INTERVAL_NS / 2, INTERVAL_NS * 3 / 2);
    }
    advance(thread, state, end_ns - thread->now.time_ns);
    thread->now.ready_ns += state == READY && thread->now.has_counts ? ns : 0;
}

static void check_shares(struct simulation *thread, double tolerance)
{
    double whole = (double)thread->now.time_ns;
    double ready = (double)wait_account_flush(&thread->account, thread->profile);
    for (int i = 0; i < WAITS; i++)
        ck_assert_double_eq_tol((double)GMON_FRAME(thread->profile, i)->weight / whole,
                                thread->true_ns[i] / whole, tolerance);
    if (thread->now.has_counts)
        ck_assert_double_eq_tol(
            ready / whole, (thread->true_ns[READY] + thread->true_ns[STOLEN]) / whole, tolerance);
    gmon_profile_free(thread->profile);
    g_rand_free(thread->random);
}

START_TEST(waits_of_any_length_get_their_shares)
{
    struct simulation thread = simulation_new((unsigned)_i, _i % 4 != 0);
    int32_t longest[STATES];
    for (int i = 0; i < STATES; i++)
        longest[i] = MS / 4 << g_rand_int_range(thread.random, 0, 11);
    while (thread.now.time_ns < (int64_t)100000 * MS) {
        int states[] = {g_rand_int_range(thread.random, 0, WAITS), READY, RUNNING};
        for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
            spend(&thread, states[i], g_rand_int_range(thread.random, 1, longest[states[i]]));
    }
    check_shares(&thread, 0.02);
}
END_TEST

START_TEST(time_that_a_hypervisor_takes_is_not_given_to_a_rare_wait)
{
    struct simulation thread = simulation_new((unsigned)_i, true);
    spend(&thread, RUNNING, MS);
    spend(&thread, 0, 2 * (int64_t)INTERVAL_NS);
    for (int i = 0; i < 2000; i++) {
        spend(&thread, RUNNING, 8 * (int64_t)MS);
        spend(&thread, STOLEN, 2 * (int64_t)MS);
    }
    check_shares(&thread, 0.005);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, waits_of_any_length_get_their_shares, 0, 24);
    tcase_add_loop_test(tests, time_that_a_hypervisor_takes_is_not_given_to_a_rare_wait, 0, 4);
}
