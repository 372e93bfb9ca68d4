/* A hook such as NuttX has. */
#include <arcprof/firmware.h>

void _mcount(uintptr_t caller);

ARCPROF_UNPROFILED void _mcount(uintptr_t caller)
{
    mcount_internal(caller, (uintptr_t)__builtin_return_address(0));
}
