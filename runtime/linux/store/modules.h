/* The modules that hold recorded addresses. Each enters the arena when it is first met, so the
 * arena can be read at any moment without dlopen() having to be wrapped. */
#ifndef RUNTIME_LINUX_MODULES_H
#define RUNTIME_LINUX_MODULES_H

#include "runtime/linux/unwind/unwind.h"

/* Records the executable in a new arena, and forgets what an earlier arena held. */
void arcprof_modules_begin(void);

/* The space (see struct arcprof_module_block) in which this process's addresses have a meaning. */
uint32_t arcprof_modules_space(void);

/* How often the addresses of an unloaded module have been left for others to take. */
uint32_t arcprof_modules_exposures(void);

/* False if `address` lies in a module that a space may lack. Needs no guard. */
bool arcprof_modules_recorded(uintptr_t address, uint32_t in_space);

/* Records the module that holds `address`, if any. This may move the process to another space. */
void arcprof_modules_record(uintptr_t address);

/* The start of the module at `address` if that may differ between processes, since it was loaded
 * after start-up. Otherwise 0. Needs no guard. */
uintptr_t arcprof_modules_plugin(uintptr_t address);

/* Whether this process has met, and still has, the module that a space has at `start`. */
bool arcprof_modules_confirm(uintptr_t start, uint32_t in_space);

arcprof_unwind_lookup arcprof_modules_unwind_table;

/* Forgets the modules that have been unloaded, and keeps others from taking their addresses. */
void arcprof_modules_notice_unloads(void);

#endif
