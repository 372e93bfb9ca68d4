/* Stable sorts of arrays of indexes. To sort by several keys, start with the least important.
 * Each key is fetched once and then kept beside its index, where a comparison function would miss
 * the cache twice in each of its n log n calls. */
#ifndef ANALYZER_BASE_SORT_H
#define ANALYZER_BASE_SORT_H

#include "gmon/base/compare.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

typedef uint64_t sort_key(const void *context, uint32_t index);
typedef const char *sort_string(const void *context, uint32_t index);

/* Ascending. */
void sort_by_key(uint32_t *indexes, uint32_t count, sort_key *key, const void *context);
/* A new array of the indexes below `count`, in that order. */
uint32_t *sorted_indexes(uint32_t count, sort_key *key, const void *context);
/* As strcmp() orders them. */
void sort_by_string(uint32_t *indexes, uint32_t count, sort_string *string, const void *context);

/* Keys for times, which are never negative, so that their bits have the order of their values. */
static inline uint64_t ascending(double time)
{
    uint64_t bits;
    memcpy(&bits, &time, sizeof bits);
    return bits;
}

static inline uint64_t descending(double time)
{
    return ~ascending(time);
}

#endif
