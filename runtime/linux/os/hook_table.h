/* The thread-local pointer through which the hook finds its arc table (see hook.h). */
#ifndef RUNTIME_LINUX_HOOK_TABLE_H
#define RUNTIME_LINUX_HOOK_TABLE_H

#include "runtime/core/arcs.h"
#include "runtime/linux/os/system.h"

extern union arcprof_empty_table {
    struct arcprof_arc_table table;
    char with_one_slot[sizeof(struct arcprof_arc_table) + sizeof(struct arcprof_arc)];
} arcprof_empty_table;

/* The table in which the calling thread counts its calls. It is never NULL: a thread without a
 * table of its own points at an empty one, in which every search misses. */
extern ARCPROF_THREAD_LOCAL struct arcprof_arc_table *arcprof_table;

/* Points the calling thread at the empty table, so that its next call takes the slow path. */
void arcprof_hook_table_clear(void);

#endif
