/* Sees libraries go, so that the next one does not take over their addresses and their counts. */
#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/libc.h"
#include "runtime/linux/store/current_profile.h"
#include "runtime/linux/store/modules.h"

#include <dlfcn.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's declaration
ARCPROF_WRAPPER int dlclose(void *handle)
{
    int result = arcprof_libc()->dlclose ? arcprof_libc()->dlclose(handle) : -1;
    if (arcprof_gate.active) {
        struct arcprof_guard guard;
        arcprof_guard_enter(&guard);
        arcprof_modules_notice_unloads();
        if (arcprof_current_profile_peek())
            arcprof_current_profile();
        arcprof_guard_leave(&guard);
    }
    return result;
}
