/* The reference is the compiler's own 128-bit type, which the machines that run the tests have. */
#include "gmon/base/wide.h"
#include "test/unit/unit.h"

#include <glib.h>

enum { ROUNDS = 20000 };

#define MOST ((__int128)INT64_MAX << 64 | UINT64_MAX)

static __int128 value_of(gmon_wide a)
{
    return (__int128)a.high * ((__int128)1 << 64) + a.low;
}

/* Words near a power of two are the ones that show a lost carry. */
static uint64_t random_word(GRand *random)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    unsigned shift = (unsigned)g_rand_int_range(random, 0, 64);
    uint64_t words[] = {0,
                        1,
                        UINT64_MAX,
                        INT64_MAX,
                        UINT64_MAX >> shift,
                        UINT64_C(1) << shift,
                        bits,
                        bits >> shift};
    return words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))];
}

static gmon_wide random_wide(GRand *random)
{
    gmon_wide a = {.low = random_word(random)};
    a.high = (int64_t)(random_word(random) & INT64_MAX);
    return g_rand_boolean(random) ? a : gmon_wide_negate(a);
}

START_TEST(sums_and_products_are_exact_or_saturate)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < ROUNDS; i++) {
        gmon_wide a = random_wide(random), b = random_wide(random);
        __int128 x = value_of(a), y = value_of(b), sum, product;
        if (__builtin_add_overflow(x, y, &sum) || sum < -MOST)
            sum = y < 0 ? -MOST : MOST;
        if (__builtin_mul_overflow(x, (__int128)b.low, &product) || product < -MOST)
            product = x < 0 ? -MOST : MOST;
        if (value_of(gmon_wide_add(a, b)) != sum || value_of(gmon_wide_negate(a)) != -x ||
            value_of(gmon_wide_multiply(a, b.low)) != product || gmon_wide_is_less(a, b) != (x < y))
            ck_abort_msg("round %d is wrong", i);
    }
}
END_TEST

START_TEST(division_is_exact)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < ROUNDS; i++) {
        gmon_wide a = gmon_wide_magnitude(random_wide(random));
        gmon_wide b = gmon_wide_magnitude(random_wide(random));
        if (gmon_wide_is_zero(b))
            continue;
        struct gmon_wide_division division = gmon_wide_divide(a, b);
        if (value_of(division.quotient) != value_of(a) / value_of(b) ||
            value_of(division.rest) != value_of(a) % value_of(b))
            ck_abort_msg("round %d is wrong", i);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, sums_and_products_are_exact_or_saturate);
    tcase_add_test(tests, division_is_exact);
}
