/* Gives each thread its own counters, and keeps the runtime's own work out of them.
 *
 * On x86-64 a new thread inherits its creator's GS base. But it can reach counted code only through
 * the entry of a function, where it has no table of arcs yet. That brings it here first. */
#ifndef RUNTIME_LINUX_PATCH_THREADS_H
#define RUNTIME_LINUX_PATCH_THREADS_H

#include <stdbool.h>

/* Returns false if the program already uses the register that would point to the counters. */
bool arcprof_counting_threads_init(void);

/* These serve as the functions of struct arcprof_patcher. */
void arcprof_counting_suspend(void);
void arcprof_counting_resume(void);

/* Leaves that register alone from now on. Call it inside a guard, once no stub uses it. */
void arcprof_counting_release_register(void);
bool arcprof_counting_has_register(void);

#endif
