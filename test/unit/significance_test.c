/* Simulated runs, whose samples fall on functions at random, as often as their true times say. */
#include "analyzer/graph/views/significance.h"
#include "test/unit/unit.h"

#include <glib.h>
#include <math.h>

enum { FUNCTIONS = 200, MOST_RUNS = 12, TRIALS = 1000 };
#define PERIOD 0.004

static const struct setting {
    uint32_t counts[SIDES];
    int samples;  /* of a run at the usual speed */
    double noise; /* a run's speed varies by up to this part */
} settings[] = {{{5, 5}, 125, 0.02}, {{5, 5}, 125, 0.3}, {{5, 5}, 1000, 0.3},
                {{1, 1}, 125, 0.3},  {{2, 2}, 500, 0.1}, {{1, 9}, 125, 0.1}};

struct trial {
    double times[FUNCTIONS][MOST_RUNS], durations[MOST_RUNS], sum;
    struct runs runs;
};

/* The nth function has about 1/n of the first one's time. The first has 13% of the run, and the
 * fifth 3.5%. */
static int pick_function(GRand *random)
{
    for (;;) {
        int function = (int)(exp(g_rand_double(random) * log(FUNCTIONS + 1))) - 1;
        if (function < FUNCTIONS)
            return function;
    }
}

/* The new runs take `added` of a run more: in the function `slowed`, or if that is -1 in all. */
static void simulate(struct trial *trial, const struct setting *setting, double added, int slowed,
                     GRand *random)
{
    const uint32_t *counts = setting->counts;
    *trial = (struct trial){.runs = {{counts[0], counts[1]}, {PERIOD, PERIOD}, trial->durations}};
    for (uint32_t run = 0; run < counts[0] + counts[1]; run++) {
        double length = 1 + (run < counts[0] ? 0 : added);
        double speed = 1 + g_rand_double_range(random, -setting->noise, setting->noise);
        for (int i = (int)(setting->samples * length * speed + g_rand_double(random)); i > 0; i--) {
            bool is_added = slowed >= 0 && g_rand_double(random) * length > 1;
            trial->times[is_added ? slowed : pick_function(random)][run] += PERIOD;
            trial->durations[run] += PERIOD;
            trial->sum += PERIOD;
        }
    }
}

static bool is_blamed(const struct trial *trial, int function)
{
    double own = 0;
    for (int run = 0; run < MOST_RUNS; run++)
        own += trial->times[function][run];
    struct verdict verdict =
        judge_function(&trial->runs, trial->times[function], trial->runs.period, own / trial->sum);
    return verdict.is_significant && verdict.own_change > 0;
}

static int count_blames(const struct setting *setting, double added)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int blames = 0;
    for (int i = 0; i < TRIALS; i++) {
        struct trial trial;
        simulate(&trial, setting, added, -1, random);
        bool any = false;
        for (int function = 0; function < FUNCTIONS; function++)
            any |= is_blamed(&trial, function);
        blames += any;
    }
    return blames;
}

START_TEST(identical_builds_seldom_blame_any_function)
{
    ck_assert_int_le(count_blames(&settings[_i], 0), TRIALS / 100);
}
END_TEST

/* The runs vary by about two samples, where rounding to whole samples looks like all the noise. */
START_TEST(nor_do_steady_runs_differ_as_a_whole)
{
    enum { MANY = 20 * TRIALS };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int alarms = 0;
    for (int i = 0; i < MANY; i++) {
        double durations[10];
        for (size_t run = 0; run < G_N_ELEMENTS(durations); run++)
            durations[run] = PERIOD * (122 + __builtin_popcount(g_rand_int(random) & 0xffff));
        alarms += durations_differ(&(struct runs){{5, 5}, {PERIOD, PERIOD}, durations});
    }
    ck_assert_int_le(alarms, MANY / 200); /* in either direction */
}
END_TEST

START_TEST(nor_does_a_slower_machine)
{
    ck_assert_int_le(count_blames(&settings[_i], 0.1), TRIALS / 50);
}
END_TEST

static int count_catches(const struct setting *setting, int slowed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int caught = 0;
    for (int i = 0; i < TRIALS; i++) {
        struct trial trial;
        simulate(&trial, setting, 0.1, slowed, random);
        caught += is_blamed(&trial, slowed);
    }
    return caught;
}

START_TEST(five_runs_catch_a_tenth_more)
{
    ck_assert_int_ge(count_catches(&settings[_i], 4), TRIALS * 95 / 100);
}
END_TEST

START_TEST(on_a_steady_machine_even_in_the_heaviest_function)
{
    ck_assert_int_ge(count_catches(&settings[0], 0), TRIALS * 95 / 100);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, identical_builds_seldom_blame_any_function, 0,
                        G_N_ELEMENTS(settings));
    tcase_add_test(tests, nor_do_steady_runs_differ_as_a_whole);
    tcase_add_loop_test(tests, nor_does_a_slower_machine, 0, G_N_ELEMENTS(settings));
    tcase_add_test(tests, on_a_steady_machine_even_in_the_heaviest_function);
    tcase_add_loop_test(tests, five_runs_catch_a_tenth_more, 0, 3);
}
