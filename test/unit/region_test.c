#include "runtime/classic/region.h"
#include "test/unit/unit.h"

#include <glib.h>

START_TEST(the_documented_example_lands_in_bin_2)
{
    struct arcprof_region region = {.bin_count = 8, .offset = 0x1000, .scale = 0x4000};
    ck_assert_uint_eq(arcprof_region_bin(&region, 0x1017), 2);
}
END_TEST

/* The inverse of the formula: bin i starts at offset + 2 * ceil(i * 65536 / scale). */
START_TEST(each_bin_starts_where_the_inverse_says)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    struct arcprof_region region = {.bin_count = 30000,
                                    .offset = (uintptr_t)g_rand_int_range(random, 1, 1 << 20),
                                    .scale = (uint32_t)g_rand_int_range(random, 2, 0x10001)};
    for (uint64_t i = 1; i < region.bin_count; i += 97) {
        uintptr_t start = region.offset + 2 * ((i * 65536 + region.scale - 1) / region.scale);
        ck_assert_uint_eq(arcprof_region_bin(&region, start), i);
        ck_assert_uint_eq(arcprof_region_bin(&region, start - 1), i - 1);
    }
}
END_TEST

START_TEST(any_scale_gives_the_product_taken_whole)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 10000; i++) {
        uint32_t pc = g_rand_int(random) >> i % 16;
        struct arcprof_region region = {.bin_count = SIZE_MAX,
                                        .scale = g_rand_int(random) >> i % 31};
        ck_assert_uint_eq(arcprof_region_bin(&region, pc),
                          MIN((uint64_t)pc / 2 * region.scale / 65536, SIZE_MAX));
    }
}
END_TEST

START_TEST(addresses_outside_never_wrap_into_a_bin)
{
    uint16_t bins[4] = {0};
    struct arcprof_region region = {bins, 4, .offset = 0x1000, .scale = 0x10000};
    ck_assert(!arcprof_region_count(&region, 0xfff, 1));
    for (unsigned bit = 3; bit < 8 * sizeof(uintptr_t); bit++)
        ck_assert(!arcprof_region_count(&region, 0x1000 + ((uintptr_t)1 << bit), 1));
    ck_assert(arcprof_region_count(&region, 0x1007, 5));
    ck_assert_uint_eq(bins[3], 5);
}
END_TEST

START_TEST(bins_of_both_sizes_saturate)
{
    uint16_t narrow = UINT16_MAX - 2;
    arcprof_region_count(&(struct arcprof_region){&narrow, 1, .scale = 2}, 0, 70000);
    ck_assert_uint_eq(narrow, UINT16_MAX);
    uint32_t wide[2] = {0, UINT32_MAX - 2};
    arcprof_region_count(&(struct arcprof_region){wide, 2, .scale = 0x10000, .wide = true}, 4, 3);
    ck_assert_uint_eq(wide[1], UINT32_MAX);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_documented_example_lands_in_bin_2);
    tcase_add_loop_test(tests, each_bin_starts_where_the_inverse_says, 0, 8);
    tcase_add_test(tests, any_scale_gives_the_product_taken_whole);
    tcase_add_test(tests, addresses_outside_never_wrap_into_a_bin);
    tcase_add_test(tests, bins_of_both_sizes_saturate);
}
