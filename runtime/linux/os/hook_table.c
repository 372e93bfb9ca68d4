#include "runtime/linux/os/hook_table.h"

static union {
    struct arcprof_arc_table table;
    char with_one_slot[sizeof(struct arcprof_arc_table) + sizeof(struct arcprof_arc)];
} empty;

ARCPROF_THREAD_LOCAL struct arcprof_arc_table *arcprof_table = &empty.table;

void arcprof_hook_table_clear(void)
{
    arcprof_table = &empty.table;
}
