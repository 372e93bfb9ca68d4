/* Finds a node of a tree by its parent and a key, as a row_index would.
 *
 * In a tree of stacks most nodes are an only child. So each parent's first child is kept in an
 * array, and only the others are hashed, which spares most of the cache misses of a large tree. */
#ifndef ANALYZER_BASE_CHILD_INDEX_H
#define ANALYZER_BASE_CHILD_INDEX_H

#include "gmon/base/row_index.h"

#include <glib.h>

struct child_index {
    GArray *first_rows; /* uint32_t, by parent + 1: the row of its first child + 1, or 0 */
    struct row_index others;
};

static inline struct child_index child_index_new(void)
{
    return (struct child_index){.first_rows = g_array_new(false, true, sizeof(uint32_t))};
}

static inline void child_index_clear(struct child_index *index)
{
    g_array_unref(index->first_rows);
    row_index_clear(&index->others);
}

/* As row_index_find_or_add(). The key and its hash must include `parent`, which is the number of a
 * node, or UINT32_MAX above the roots. */
ROW_INDEX_INLINE uint32_t child_index_find_or_add(struct child_index *index, uint32_t parent,
                                                  uint64_t hash, row_has_key *has_key,
                                                  const void *table, const void *key,
                                                  uint32_t new_row)
{
    uint32_t place = parent + 1;
    if (place >= index->first_rows->len)
        g_array_set_size(index->first_rows, place + place / 4 + 1);
    uint32_t *first = &g_array_index(index->first_rows, uint32_t, place);
    if (*first == 0) {
        *first = new_row + 1;
        return new_row;
    }
    if (has_key(table, *first - 1, key))
        return *first - 1;
    return row_index_find_or_add(&index->others, hash, has_key, table, key, new_row);
}

#endif
