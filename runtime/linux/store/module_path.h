/* Finds the file that a loaded module came from, so that the analyzer can read its symbols. */
#ifndef RUNTIME_LINUX_STORE_MODULE_PATH_H
#define RUNTIME_LINUX_STORE_MODULE_PATH_H

#include "runtime/linux/os/loader.h"

/* Returns the module's absolute path, in a static buffer that the next call overwrites. Hold
 * modules_lock. */
const char *arcprof_module_path(const struct arcprof_image *image);

#endif
