#include "analyzer/report/encoding/text_writer.h"
#include "test/unit/unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Gives the same output to the writer and to the C library. */
struct pair {
    struct text_writer *out;
    FILE *stream;
    char *written;
    size_t size;
    GString *expected;
};

static void pair_open(struct pair *pair)
{
    pair->stream = open_memstream(&pair->written, &pair->size);
    pair->out = text_writer_new(pair->stream);
    pair->expected = g_string_new("");
}

static void pair_compare(struct pair *pair)
{
    ck_assert_uint_eq(text_position(pair->out), pair->expected->len);
    text_writer_free(pair->out);
    fclose(pair->stream);
    for (size_t i = 0; i <= pair->expected->len; i++)
        if (pair->written[i] != pair->expected->str[i])
            ck_abort_msg("byte %zu: %.30s, not %.30s", i, pair->written + i,
                         pair->expected->str + i);
    free(pair->written);
    g_string_free(pair->expected, TRUE);
}

static void pair_fixed(struct pair *pair, double value, int width, int decimals)
{
    text_fixed(pair->out, value, width, decimals);
    g_string_append_printf(pair->expected, "%*.*f", width, decimals, value);
}

START_TEST(fractions_round_as_printf_rounds_them)
{
    const double edges[] = {0,      -0.0,   0.005,        0.125,  0.375,    2.5,    99.995,
                            1e-320, 0x1p52, 0x1p52 - 0.5, -1e308, INFINITY, 0.0005, 0x1p-11};
    struct pair pair;
    pair_open(&pair);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
        pair_fixed(&pair, edges[i], 7, _i);
    for (int i = 0; i < 10000; i++) {
        double any = g_rand_double_range(random, -1, 1) * 0x1p-20;
        pair_fixed(&pair, any * (double)(UINT64_C(1) << i % 64) * 0x1p12, i % 25 - 12, _i);
        pair_fixed(&pair, i / 2000.0, 7, _i); /* on and beside the ties */
    }
    pair_compare(&pair);
}
END_TEST

START_TEST(integers_and_long_text_match_printf)
{
    struct pair pair;
    pair_open(&pair);
    for (int i = 0; i < 64; i++) {
        uint64_t value = (UINT64_MAX >> i) - 1;
        g_autofree char *text = g_strnfill((size_t)i * 1500, 'x');
        text_uint(pair.out, value, i * 3 - 90);
        text_hex(pair.out, value);
        text_string(pair.out, text);
        g_string_append_printf(pair.expected, "%*" PRIu64 "%" PRIx64 "%s", i * 3 - 90, value, value,
                               text);
    }
    pair_compare(&pair);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, fractions_round_as_printf_rounds_them, 0, 6);
    tcase_add_test(tests, integers_and_long_text_match_printf);
}
