/* Records in the arena the modules (the executable and its libraries) that recorded addresses lie
 * in. A module is recorded before its first address is, so the arena can be read at any moment and
 * dlopen() need not be wrapped. Call these inside a guard, unless they say otherwise.
 *
 * A layout is a numbered set of modules that do not overlap. A process moves to another layout when
 * one of its modules lies where its layout has a different one. That happens when forked children
 * load different libraries, or when a library takes the addresses of one that was unloaded.
 *
 * A plugin is a module that was loaded after the runtime started. */
#ifndef RUNTIME_LINUX_MODULES_H
#define RUNTIME_LINUX_MODULES_H

#include "runtime/linux/unwind/lookup.h"

/* What the addresses of this process mean at one moment. */
struct arcprof_module_state {
    uint32_t layout;
    /* Changes whenever an address that was recorded earlier may come to mean something else. */
    uint32_t generation;
    /* A hash of the plugins that this process's arcs may refer to, and of their addresses. */
    uint64_t plugin_set;
};

/* This needs no guard. */
struct arcprof_module_state arcprof_modules_state(void);

/* Records the executable in a new arena, and forgets what an earlier arena held. */
void arcprof_modules_begin(void);

/* Records the module that holds `address`, if any. This may move the process to another layout. */
void arcprof_modules_record(uintptr_t address);

/* Does the same for an address in an arc, and adds the module to the plugin set if it is one. */
void arcprof_modules_record_for_arcs(uintptr_t address);

/* True if the function above has nothing to do for `address` in a layout. This needs no guard. */
bool arcprof_modules_ready_for_arcs(uintptr_t address, uint32_t in_layout);

/* Finds the unwind table of the module at an address, for the stack walker. */
arcprof_unwind_lookup arcprof_modules_unwind_table;

/* Forgets the modules that have been unloaded, and keeps others from taking their addresses. */
void arcprof_modules_notice_unloads(void);

#endif
