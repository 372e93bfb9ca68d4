/* Walks a list of the graph's entries, and prefetches what printing each will read. */
#ifndef ANALYZER_REPORT_GPROF_ROW_ITERATOR_H
#define ANALYZER_REPORT_GPROF_ROW_ITERATOR_H

#include "analyzer/graph/graph.h"

/* Set all but `position`. An entry is as in struct numbering. */
struct row_iterator {
    const struct graph *graph;
    const uint32_t *entries;
    size_t count;
    bool with_arcs; /* their callers and callees will be printed too */
    size_t position;
};

void row_iterator_prefetch(const struct row_iterator *iterator);

static inline bool row_iterator_next(struct row_iterator *iterator, uint32_t *entry)
{
    if (iterator->position == iterator->count)
        return false;
    if (iterator->position % PREFETCH_BATCH == 0)
        row_iterator_prefetch(iterator);
    *entry = iterator->entries[iterator->position++];
    return true;
}

#endif
