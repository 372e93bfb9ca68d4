/* Finds the rows of an array by a key that the rows hold, in 8 bytes a slot. GHashTable would need
 * each key boxed, which triples the time and the memory at millions of arcs.
 *
 *     struct row_probe probe = row_index_probe(&index, row_hash(caller, callee));
 *     while (row_index_next(&index, &probe))
 *         if (arcs[probe.row].caller == caller && arcs[probe.row].callee == callee)
 *             return probe.row;
 *     row_index_insert(&index, &probe, new_row);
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
    } * slots;
    size_t mask, used;
};

struct row_probe {
    size_t slot;
    uint32_t hash, row;
};

void row_index_reserve(struct row_index *index, size_t rows);
void row_index_clear(struct row_index *index);

/* Nest it for keys of more than two words. */
static inline uint64_t row_hash(uint64_t first, uint64_t second)
{
    uint64_t mixed = first * UINT64_C(0x9e3779b97f4a7c15);
    return ((mixed ^ mixed >> 32) + second) * UINT64_C(0xd6e8feb86659fd93);
}

/* Starts a search, and leaves room for one insertion. */
static inline struct row_probe row_index_probe(struct row_index *index, uint64_t hash)
{
    if (2 * index->used >= index->mask)
        row_index_reserve(index, index->used + 1);
    return (struct row_probe){.slot = (hash >> 32) & index->mask, .hash = (uint32_t)(hash >> 32)};
}

/* Moves to the next row that may have the key; false when there is none. */
static inline bool row_index_next(const struct row_index *index, struct row_probe *probe)
{
    while (index->slots[probe->slot].row_plus_one) {
        struct row_slot slot = index->slots[probe->slot];
        probe->slot = (probe->slot + 1) & index->mask;
        if (slot.hash == probe->hash) {
            probe->row = slot.row_plus_one - 1;
            return true;
        }
    }
    return false;
}

/* Only after row_index_next() has returned false for this probe. */
static inline void row_index_insert(struct row_index *index, const struct row_probe *probe,
                                    uint32_t row)
{
    index->slots[probe->slot] = (struct row_slot){probe->hash, row + 1};
    index->used++;
}

#endif
