#include "gmon/base/fraction.h"
#include "test/unit/unit.h"

static const struct {
    const char *text;
    uint64_t numerator, denominator;
} numbers[] = {
    {"3", 3, 1},
    {"0", 0, 1},
    {"0.000e99", 0, 1},
    {"007.50", 15, 2},
    {".5", 1, 2},
    {"2.", 2, 1},
    {"+2", 2, 1},
    {"1e3", 1000, 1},
    {"2.5E-2", 1, 40},
    {" 6 / 4 ", 3, 2},
    {"0.5/0.75", 2, 3},
    {"1e50/2e50", 1, 2},
    {"1.00000000000000000000000000000000000000000000", 1, 1},
    {"0.333333333333333333", 333333333333333333, 1000000000000000000},
    {"9223372036854775807", INT64_MAX, 1},
};

START_TEST(numbers_are_read_exactly_and_in_lowest_terms)
{
    struct gmon_fraction fraction;
    ck_assert(gmon_fraction_parse("it", numbers[_i].text, &fraction, NULL));
    ck_assert_uint_eq(fraction.numerator, numbers[_i].numerator);
    ck_assert_uint_eq(fraction.denominator, numbers[_i].denominator);
}
END_TEST

static const char *const refused[] = {
    "",
    ".",
    "x",
    "-1",
    "1/",
    "/2",
    "1/2/3",
    "1/0",
    "1.2.3",
    "1e",
    "e5",
    "nan",
    "0x10",
    "1 2",
    "1e-19",
    "1e19",
    "1e2000000000",
    "9223372036854775808",
    "1234567890123456789012345678901234567890123",
};

START_TEST(anything_else_is_a_usage_error)
{
    struct gmon_fraction fraction;
    g_autoptr(GError) error = NULL;
    ck_assert(!gmon_fraction_parse("it", refused[_i], &fraction, &error));
    ck_assert(g_error_matches(error, GMON_ERROR, GMON_ERROR_USAGE));
}
END_TEST

START_TEST(fractions_align_on_the_least_common_denominator)
{
    struct gmon_fraction weights[] = {{1, 4}, {5, 6}, {2, 1}};
    ck_assert(gmon_fractions_align(weights, 3));
    ck_assert_mem_eq(weights, ((struct gmon_fraction[]){{3, 12}, {10, 12}, {24, 12}}),
                     sizeof weights);
    ck_assert(!gmon_fractions_align((struct gmon_fraction[]){{1, INT64_MAX}, {1, 2}}, 2));
    ck_assert(!gmon_fractions_align((struct gmon_fraction[]){{INT64_MAX, 1}, {1, 2}}, 2));
}
END_TEST

START_TEST(scaling_rounds_halves_away_from_zero_and_keeps_count)
{
    struct gmon_scaler scaler = {.factor = {1, 4}};
    static const int sums[] = {0, 1, 2, 4, 6, -1, -2}, expected[] = {0, 0, 1, 1, 2, 0, -1};
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++)
        ck_assert_int_eq((int64_t)gmon_scale(&scaler, gmon_wide_signed(sums[i]), INT64_MAX),
                         expected[i]);
    ck_assert_uint_eq(scaler.rounded, 5);
    ck_assert_uint_eq(scaler.vanished, 2);
    ck_assert_uint_eq(scaler.saturated, 0);
}
END_TEST

START_TEST(a_saturated_sum_stays_saturated_under_the_largest_denominator)
{
    gmon_wide term = gmon_wide_multiply(gmon_wide_unsigned(UINT64_MAX), INT64_MAX);
    struct gmon_scaler scaler = {.factor = {1, INT64_MAX}};
    ck_assert(gmon_scale(&scaler, term, UINT64_MAX) == UINT64_MAX);
    ck_assert_uint_eq(scaler.saturated, 0);
    ck_assert(gmon_scale(&scaler, gmon_wide_add(term, term), UINT64_MAX) == UINT64_MAX);
    ck_assert_uint_eq(scaler.saturated, 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, numbers_are_read_exactly_and_in_lowest_terms, 0,
                        G_N_ELEMENTS(numbers));
    tcase_add_loop_test(tests, anything_else_is_a_usage_error, 0, G_N_ELEMENTS(refused));
    tcase_add_test(tests, fractions_align_on_the_least_common_denominator);
    tcase_add_test(tests, scaling_rounds_halves_away_from_zero_and_keeps_count);
    tcase_add_test(tests, a_saturated_sum_stays_saturated_under_the_largest_denominator);
}
