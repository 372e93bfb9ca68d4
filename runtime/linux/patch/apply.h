/* Applies a plan to a loaded module. Call these inside a guard. */
#ifndef RUNTIME_LINUX_PATCH_APPLY_H
#define RUNTIME_LINUX_PATCH_APPLY_H

#include "gmon/format/counters_format.h"
#include "runtime/linux/os/loader.h"
#include "runtime/linux/patch/modules.h"

/* Maps the plan in a file. Returns NULL if it is not one that this runtime can apply. */
const struct arcprof_plan *arcprof_plan_map(int file);
void arcprof_plan_unmap(const struct arcprof_plan *plan);

/* Checks that the plan was made for the module's code as it is in memory, and changes that code.
 * None of it may be running. On success the module owns the plan. `file` is the module's own. */
enum arcprof_obstacle arcprof_plan_apply(const struct arcprof_plan *plan,
                                         struct arcprof_patched_module *module,
                                         const struct arcprof_image *image, int file,
                                         uint32_t first_counter);

/* Frees the plan and the stubs of a module that has been unloaded. */
void arcprof_plan_release(struct arcprof_patched_module *module);

/* Makes a module's stubs stop using the register that points to the counters. They may be running.
 * Returns false if the system no longer lets code be changed. */
bool arcprof_plan_stop_counting(const struct arcprof_patched_module *module);

#endif
