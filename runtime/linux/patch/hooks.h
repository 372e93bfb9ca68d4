/* The contract between the stubs, the hooks in runtime/arch/ that they call, and the C code behind
 * those. The stubs' side is in gmon/format/plan_format.h and the planner's encoders. */
#ifndef RUNTIME_LINUX_PATCH_HOOKS_H
#define RUNTIME_LINUX_PATCH_HOOKS_H

#include "gmon/format/plan_format.h"
#include "runtime/core/arcs.h"
#include "runtime/linux/os/system.h"

/* Counts the entry of a function in the table of arcs, as the -pg hook does. */
void arcprof_entry_hook(void);

/* Takes a call through a GOT slot whose import cell is out of date. */
void arcprof_import_hook(void);

/* On AArch64 a hook increments a site's counter, in the area that this points to. */
#ifdef __aarch64__
void arcprof_site_hook(void);
#define ARCPROF_SITE_HOOK arcprof_site_hook
extern ARCPROF_THREAD_LOCAL uint64_t *arcprof_thread_counters;
#else
#define ARCPROF_SITE_HOOK NULL
#endif

/* The table that the entry hook looks in. It is the thread's own, or else an empty one, so that the
 * hook goes on to the function below. */
extern ARCPROF_THREAD_LOCAL const struct arcprof_arc_table *arcprof_entry_table;

/* The hooks call these with every register saved. The second returns where the call goes on. */
void arcprof_count_entry(uintptr_t caller, uintptr_t callee);
uintptr_t arcprof_bind_import(uintptr_t caller, struct arcprof_import_cell *cell);

#endif
