/* Follows calls through the GOT to their targets. Their sites have counted them, so they must not
 * be counted again at the target's entry. Call these inside a guard. */
#ifndef RUNTIME_LINUX_PATCH_IMPORTS_H
#define RUNTIME_LINUX_PATCH_IMPORTS_H

#include "runtime/linux/patch/modules.h"

/* Whether the calling thread has sent a call through the loader's lazy binding, which will reach
 * its target by the ordinary entry. Until then, each entry must ask the function below. */
bool arcprof_imports_are_pending(void);

/* Whether this is such a call. */
bool arcprof_imports_take_pending(uintptr_t caller, uintptr_t callee);

/* Tells the recorder the targets of a module's imports that have been called just once. */
void arcprof_imports_publish(const struct arcprof_patched_module *module);

#endif
