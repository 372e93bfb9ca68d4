#include "analyzer/base/sort.h"

#include "analyzer/base/radix_sort.h"

#define FEW 48 /* up to here, insertion beats counting */

struct item {
    uint64_t key;
    uint32_t index;
};

static void sort_by_insertion(struct item *items, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        struct item moved = items[i];
        uint32_t slot = i;
        for (; slot > 0 && items[slot - 1].key > moved.key; slot--)
            items[slot] = items[slot - 1];
        items[slot] = moved;
    }
}

static void sort_items(struct item *items, uint32_t count)
{
    if (count <= FEW)
        sort_by_insertion(items, count);
    else
        radix_sort(items, count, sizeof *items);
}

void sort_by_key(uint32_t *indexes, uint32_t count, sort_key *key, const void *context)
{
    if (count < 2)
        return;
    struct item few[FEW];
    g_autofree struct item *many = count > FEW ? g_new(struct item, count) : NULL;
    struct item *items = many ? many : few;
    for (uint32_t i = 0; i < count; i++)
        items[i] = (struct item){key(context, indexes[i]), indexes[i]};
    sort_items(items, count);
    for (uint32_t i = 0; i < count; i++)
        indexes[i] = items[i].index;
}

uint32_t *sorted_indexes(uint32_t count, sort_key *key, const void *context)
{
    uint32_t *indexes = g_new(uint32_t, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++)
        indexes[i] = i;
    sort_by_key(indexes, count, key, context);
    return indexes;
}

/* The first eight bytes, the first of them highest, and zeros past the end. */
static uint64_t leading_bytes(const char *string)
{
    uint64_t key = 0;
    for (int shift = 56; shift >= 0 && *string; shift -= 8)
        key |= (uint64_t)(unsigned char)*string++ << shift;
    return key;
}

/* Items whose strings agree in their first `depth` bytes. */
struct tie {
    uint32_t start, count;
    size_t depth;
};

/* Sorts by the next eight bytes, and appends the ties that remain. */
static void break_tie(struct item *all, const char *const *strings, struct tie tie, GArray *ties)
{
    struct item *items = all + tie.start;
    for (uint32_t i = 0; i < tie.count; i++)
        items[i].key = leading_bytes(strings[items[i].index] + tie.depth);
    sort_items(items, tie.count);
    for (uint32_t first = 0, end = 0; first < tie.count; first = end) {
        while (end < tie.count && items[end].key == items[first].key)
            end++;
        struct tie rest = {tie.start + first, end - first, tie.depth + sizeof(uint64_t)};
        if (rest.count > 1 && (items[first].key & 0xff) != 0)
            g_array_append_val(ties, rest);
    }
}

void sort_by_string(uint32_t *indexes, uint32_t count, sort_string *string, const void *context)
{
    if (count < 2)
        return;
    g_autofree uint32_t *unsorted = g_memdup2(indexes, count * sizeof *indexes);
    g_autofree const char **strings = g_new(const char *, count);
    g_autofree struct item *items = g_new0(struct item, count);
    for (uint32_t i = 0; i < count; i++) {
        strings[i] = string(context, indexes[i]);
        items[i].index = i;
    }
    g_autoptr(GArray) ties = g_array_new(false, false, sizeof(struct tie));
    break_tie(items, strings, (struct tie){0, count, 0}, ties);
    while (ties->len > 0) {
        struct tie tie = g_array_index(ties, struct tie, ties->len - 1);
        break_tie(items, strings, tie, g_array_set_size(ties, ties->len - 1));
    }
    for (uint32_t i = 0; i < count; i++)
        indexes[i] = unsorted[items[i].index];
}
