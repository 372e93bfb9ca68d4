/* A hash index over the rows of an array that the caller owns. The rows hold the keys, so a slot
 * takes only 8 bytes. GHashTable would need each key boxed, which triples the time and the memory
 * at millions of arcs.
 *
 *     uint32_t row = row_index_find_or_add(&index, row_hash(arc.caller, arc.callee), arc_has_ends,
 *                                          arcs->data, &arc, arcs->len);
 *     if (row == arcs->len)
 *         g_array_append_val(arcs, arc);
 */
#ifndef GMON_ROW_INDEX_H
#define GMON_ROW_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero is an empty index. */
struct row_index {
    struct row_slot {
        uint32_t hash, row_plus_one;
    } *slots;
    size_t mask, used;
};

/* Makes room for `rows` rows in all, which saves growing the index step by step. */
void row_index_reserve(struct row_index *index, size_t rows);
void row_index_clear(struct row_index *index);

/* The hash of a key of two words. For a longer key, pass one result as an argument. */
static inline uint64_t row_hash(uint64_t first, uint64_t second)
{
    uint64_t mixed = first * UINT64_C(0x9e3779b97f4a7c15);
    return ((mixed ^ mixed >> 32) + second) * UINT64_C(0xd6e8feb86659fd93);
}

#define ROW_INDEX_NONE UINT32_MAX

/* True if row number `row` of `table` has `key`. The index passes both pointers on untouched. */
typedef bool row_has_key(const void *table, uint32_t row, const void *key);

/* The lookups are always inlined, so that the compiler can inline `has_key` in turn. */
#define ROW_INDEX_INLINE static inline __attribute__((always_inline))

/* The slot that holds the row with `key`, or else the empty slot where that row belongs. The index
 * must have slots. Only the two lookups below call this. */
ROW_INDEX_INLINE struct row_slot *row_index_slot(const struct row_index *index, uint64_t hash,
                                                 row_has_key *has_key, const void *table,
                                                 const void *key)
{
    uint32_t kept_hash = (uint32_t)(hash >> 32);
    for (size_t i = kept_hash & index->mask;; i = (i + 1) & index->mask) {
        struct row_slot *slot = &index->slots[i];
        if (!slot->row_plus_one ||
            (slot->hash == kept_hash && has_key(table, slot->row_plus_one - 1, key)))
            return slot;
    }
}

/* The row that has `key`, or ROW_INDEX_NONE. `hash` is the key's row_hash(). */
ROW_INDEX_INLINE uint32_t row_index_find(const struct row_index *index, uint64_t hash,
                                         row_has_key *has_key, const void *table, const void *key)
{
    return index->slots ? row_index_slot(index, hash, has_key, table, key)->row_plus_one - 1
                        : ROW_INDEX_NONE;
}

/* The row that has `key`. If there is none, enters `new_row` for the key and returns that; the
 * caller must then fill in that row before the next lookup. */
ROW_INDEX_INLINE uint32_t row_index_find_or_add(struct row_index *index, uint64_t hash,
                                                row_has_key *has_key, const void *table,
                                                const void *key, uint32_t new_row)
{
    if (2 * index->used >= index->mask)
        row_index_reserve(index, index->used + 1);
    struct row_slot *slot = row_index_slot(index, hash, has_key, table, key);
    if (!slot->row_plus_one) {
        *slot = (struct row_slot){(uint32_t)(hash >> 32), new_row + 1};
        index->used++;
    }
    return slot->row_plus_one - 1;
}

/* Starts to load the memory that a later lookup of `hash` will read first. */
static inline void row_index_prefetch(const struct row_index *index, uint64_t hash)
{
    if (index->slots)
        __builtin_prefetch(&index->slots[(hash >> 32) & index->mask]);
}

#endif
