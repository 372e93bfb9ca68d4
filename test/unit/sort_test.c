#include "analyzer/base/sort.h"
#include "test/unit/unit.h"

#include <glib.h>

static const uint32_t sizes[] = {0, 1, 2, 48, 49, 5000};

static uint64_t key_at(const void *keys, uint32_t index)
{
    return ((const uint64_t *)keys)[index];
}

static const char *string_at(const void *strings, uint32_t index)
{
    return ((const char *const *)strings)[index];
}

static uint32_t *first_indexes(uint32_t count)
{
    uint32_t *indexes = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        indexes[i] = i;
    return indexes;
}

START_TEST(keys_ascend_and_ties_keep_their_order)
{
    uint32_t count = sizes[_i];
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    g_autofree uint64_t *keys = g_new(uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (uint64_t)(g_rand_int(random) % 5) << g_rand_int(random) % 62;
    g_autofree uint32_t *order = first_indexes(count);
    sort_by_key(order, count, key_at, keys);
    for (uint32_t i = 1; i < count; i++) {
        int comparison = COMPARE(keys[order[i - 1]], keys[order[i]]);
        ck_assert(comparison < 0 || (comparison == 0 && order[i - 1] < order[i]));
    }
}
END_TEST

START_TEST(strings_follow_strcmp_and_ties_keep_their_order)
{
    uint32_t count = sizes[_i];
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    g_auto(GStrv) strings = g_new0(char *, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        gsize length = g_rand_int(random) % 27;
        strings[i] = g_strnfill(length, 'a');
        strings[i][g_rand_int(random) % (length + 1)] = '\0';
        if (strings[i][0] && g_rand_boolean(random))
            strings[i][g_rand_int(random) % strlen(strings[i])] = '\xe9';
    }
    g_autofree uint32_t *order = first_indexes(count);
    sort_by_string(order, count, string_at, strings);
    for (uint32_t i = 1; i < count; i++) {
        int comparison = strcmp(strings[order[i - 1]], strings[order[i]]);
        ck_assert(comparison < 0 || (comparison == 0 && order[i - 1] < order[i]));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, keys_ascend_and_ties_keep_their_order, 0, G_N_ELEMENTS(sizes));
    tcase_add_loop_test(tests, strings_follow_strcmp_and_ties_keep_their_order, 0,
                        G_N_ELEMENTS(sizes));
}
