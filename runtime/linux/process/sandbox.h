/* Keeps the runtime from breaking a seccomp filter that the program installs. */
#ifndef RUNTIME_LINUX_PROCESS_SANDBOX_H
#define RUNTIME_LINUX_PROCESS_SANDBOX_H

#include "runtime/linux/process/seccomp_filter.h"

/* Call it just before `filter` is installed, or with NULL for strict mode. If the filter may forbid
 * a system call that the runtime makes, the whole process goes quiet for good: sampling stops, and
 * calls are counted without the kernel's help. */
void arcprof_sandbox_expect(const struct arcprof_filter *filter);

#endif
