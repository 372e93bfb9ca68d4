#include "runtime/firmware/hook.h"

#include "runtime/firmware/port.h"

#ifndef ARCPROF_THUMB2_HOOK
void arcprof_hook(uintptr_t caller, uintptr_t callee)
{
    if (!arcprof_is_recording())
        return;
    struct arcprof_arc *slot = &arcprof_state.slots[arcprof_port_home(NULL, caller, callee)];
    uintptr_t lock = arcprof_port_lock();
    arcprof_count count = slot->count + 1;
    if (slot->callee == callee && slot->caller == caller && count != 0) {
        slot->count = count;
        arcprof_port_unlock(lock);
        return;
    }
    arcprof_port_unlock(lock);
    mcount_internal(caller, callee);
}
#endif
