/* Whether the program has installed a seccomp filter that forbids the runtime's system calls.
 * From then on the runtime makes no system call at all, in this process or its forked children. */
#ifndef RUNTIME_LINUX_OS_SANDBOX_H
#define RUNTIME_LINUX_OS_SANDBOX_H

#include <stdatomic.h>
#include <stdbool.h>

extern __attribute__((visibility("hidden"))) atomic_bool arcprof_sandboxed;

static inline bool arcprof_is_sandboxed(void)
{
    return arcprof_sandboxed;
}

#endif
