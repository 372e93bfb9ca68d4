#include "runtime/linux/os/hook_table.h"

union arcprof_empty_table arcprof_empty_table;

ARCPROF_THREAD_LOCAL struct arcprof_arc_table *arcprof_table = &arcprof_empty_table.table;

void arcprof_hook_table_clear(void)
{
    arcprof_table = &arcprof_empty_table.table;
}
