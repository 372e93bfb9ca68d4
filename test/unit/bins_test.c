#include "runtime/core/bins.h"
#include "test/unit/unit.h"

#include <glib.h>
#include <math.h>

enum { FUNCTIONS = 300, FUNCTION_BYTES = 44, SAMPLES = 50000 };

struct recording {
    struct arcprof_bin_table *table;
    struct arcprof_run_block run;
    GRand *random;
};

static struct recording recording_new(uint32_t capacity, guint32 seed)
{
    struct recording recording = {.random = g_rand_new_with_seed(seed)};
    recording.table = g_malloc0(sizeof *recording.table + capacity * sizeof(struct arcprof_bin));
    arcprof_bins_init(recording.table, capacity, 1000);
    return recording;
}

static void recording_clear(struct recording *recording)
{
    g_free(recording->table);
    g_rand_free(recording->random);
}

static void sample(struct recording *recording, uintptr_t pc)
{
    arcprof_bins_count(recording->table, &recording->run, pc, g_rand_int(recording->random));
}

static double count_in(const struct recording *recording, uintptr_t start, uintptr_t size)
{
    double count = 0;
    for (uint32_t i = 0; i < recording->table->head.capacity; i++)
        if (recording->table->slots[i].address - start < size)
            count += (double)recording->table->slots[i].count;
    return count;
}

/* In three regions, as of flash, ROM and RAM. */
static uintptr_t function_start(unsigned function)
{
    return (function % 3) * (uintptr_t)0x20000000 + (uintptr_t)(function / 3) * FUNCTION_BYTES;
}

/* The first functions are the hottest. */
static void sample_functions(struct recording *recording, double truth[FUNCTIONS])
{
    for (int i = 0; i < SAMPLES; i++) {
        unsigned function = (unsigned)(pow(g_rand_double(recording->random), 4) * FUNCTIONS);
        guint32 offset = (guint32)g_rand_int_range(recording->random, 0, FUNCTION_BYTES);
        sample(recording, function_start(function) + offset);
        truth[function]++;
    }
}

START_TEST(a_sum_finds_every_bin_of_its_range)
{
    struct recording recording = recording_new(8U << _i, (guint32)_i);
    double truth[FUNCTIONS] = {0};
    sample_functions(&recording, truth);
    uintptr_t size = (uintptr_t)2 << _i % 5;
    for (unsigned function = 0; function < FUNCTIONS; function++) {
        uintptr_t first = function_start(function) / size * size;
        for (uintptr_t start = first; start < first + FUNCTION_BYTES; start += size)
            ck_assert_double_eq((double)arcprof_bins_sum(recording.table, start, size),
                                count_in(&recording, start, size));
    }
    recording_clear(&recording);
}
END_TEST

START_TEST(a_roomy_table_is_exact)
{
    struct recording recording = recording_new(ARCPROF_MAX_SLOTS, 1);
    double truth[FUNCTIONS] = {0};
    sample_functions(&recording, truth);
    for (unsigned function = 0; function < FUNCTIONS; function++)
        ck_assert_double_eq(count_in(&recording, function_start(function), FUNCTION_BYTES),
                            truth[function]);
    ck_assert_uint_eq(recording.run.bin_variance, 0);
    recording_clear(&recording);
}
END_TEST

START_TEST(a_full_table_loses_nothing_and_errs_within_its_variance)
{
    struct recording recording = recording_new(8u << _i, (guint32)_i);
    double truth[FUNCTIONS] = {0};
    sample_functions(&recording, truth);
    ck_assert_double_eq(count_in(&recording, 0, UINTPTR_MAX), SAMPLES);
    double bound = sqrt((double)recording.run.bin_variance + SAMPLES);
    for (unsigned function = 0; function < FUNCTIONS; function++)
        ck_assert_double_eq_tol(count_in(&recording, function_start(function), FUNCTION_BYTES),
                                truth[function], bound);
    recording_clear(&recording);
}
END_TEST

START_TEST(a_full_table_is_right_on_average)
{
    enum { RUNS = 100 };
    double counted = 0, truth[FUNCTIONS] = {0};
    for (guint32 seed = 0; seed < RUNS; seed++) {
        struct recording recording = recording_new(16, seed);
        sample_functions(&recording, truth);
        for (unsigned function = 30; function < FUNCTIONS; function++)
            counted += count_in(&recording, function_start(function), FUNCTION_BYTES);
        recording_clear(&recording);
    }
    double cold = 0;
    for (unsigned function = 30; function < FUNCTIONS; function++)
        cold += truth[function];
    ck_assert_double_eq_tol(counted / cold, 1, 0.06);
}
END_TEST

START_TEST(a_count_goes_on_in_another_slot_and_never_wraps)
{
    struct recording recording = recording_new(8, 1);
    for (int full = 0; full < 8; full++) {
        sample(&recording, 0x100);
        for (int i = 0; i < 8; i++)
            if (recording.table->slots[i].count == 1)
                recording.table->slots[i].count = UINTPTR_MAX;
    }
    ck_assert_uint_eq(recording.run.lost_samples, 0);
    sample(&recording, 0x100);
    ck_assert_uint_eq(recording.run.lost_samples, 1);
    for (int i = 0; i < 8; i++)
        ck_assert_uint_eq(recording.table->slots[i].count, UINTPTR_MAX);
    recording_clear(&recording);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_roomy_table_is_exact);
    tcase_add_loop_test(tests, a_sum_finds_every_bin_of_its_range, 0, 9);
    tcase_add_loop_test(tests, a_full_table_loses_nothing_and_errs_within_its_variance, 0, 9);
    tcase_add_test(tests, a_full_table_is_right_on_average);
    tcase_add_test(tests, a_count_goes_on_in_another_slot_and_never_wraps);
}
