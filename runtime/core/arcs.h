/* The hashed arc table: open addressing with linear probes, in a block of the arena. */
#ifndef RUNTIME_CORE_ARCS_H
#define RUNTIME_CORE_ARCS_H

#include "gmon/format/arena_format.h"

#include <stdbool.h>
#include <stddef.h>

/* On a microcontroller a slot is three words. A count that reaches ARCPROF_COUNT_FULL stays there,
 * and the arc goes on in another slot. */
#ifdef __linux__
typedef uint64_t arcprof_count;
#define ARCPROF_ARC_ALIGNMENT (4 * sizeof(uintptr_t)) /* a slot never spans two cache lines */
#else
typedef uintptr_t arcprof_count;
#define ARCPROF_ARC_ALIGNMENT sizeof(uintptr_t)
#endif
#define ARCPROF_COUNT_FULL (~(arcprof_count)0)

struct arcprof_arc {
    _Alignas(ARCPROF_ARC_ALIGNMENT) uintptr_t caller;
    uintptr_t callee; /* stored last */
    arcprof_count count;
};

struct arcprof_arc_table {
    struct arcprof_table_block head;
    struct arcprof_arc slots[];
};

/* Lays a table of `capacity` slots over zeroed memory and publishes it. The table counts as full
 * once `limit` slots are taken. */
void arcprof_arcs_init(struct arcprof_arc_table *table, uint32_t capacity, uint32_t limit,
                       uint32_t thread);

/* Counts one call. Returns false if the arc is new and the table is full. A signal handler may
 * re-enter it. */
bool arcprof_arcs_count(struct arcprof_arc_table *table, uintptr_t caller, uintptr_t callee);

#endif
