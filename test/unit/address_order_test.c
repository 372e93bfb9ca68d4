#include "analyzer/base/address_order.h"
#include "test/unit/unit.h"

struct item {
    uint64_t address;
    uint32_t place;
};

static int compare_items(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

/* Few bits vary, anywhere in the word, so that ties are common and digits are skipped. */
static GArray *random_items(GRand *random)
{
    uint64_t mask = 0;
    for (int bit = g_rand_int_range(random, 0, 12); bit > 0; bit--)
        mask |= UINT64_C(1) << g_rand_int_range(random, 0, 64);
    GArray *items = g_array_new(FALSE, FALSE, sizeof(struct item));
    for (int count = g_rand_int_range(random, 0, 300); count > 0; count--) {
        uint64_t high = g_rand_int(random);
        struct item item = {(high << 32 | g_rand_int(random)) & mask, items->len};
        g_array_append_val(items, item);
    }
    return items;
}

START_TEST(sorting_is_stable_and_ranks_count_the_items_up_to_an_address)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GArray) items = random_items(random);
    g_autoptr(GArray) expected = g_array_copy(items);
    g_array_sort(expected, compare_items);
    address_sort(items);
    for (guint i = 0; i < items->len; i++) {
        const struct item *item = &g_array_index(items, struct item, i);
        ck_assert_uint_eq(item->place, g_array_index(expected, struct item, i).place);
        uint64_t address = item->address - i % 2;
        uint32_t rank = 0;
        for (guint n = 0; n < items->len; n++)
            rank += g_array_index(items, struct item, n).address <= address;
        ck_assert_uint_eq(address_rank(items, address), rank);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, sorting_is_stable_and_ranks_count_the_items_up_to_an_address, 0, 40);
}
