#include "runtime/linux/unwind/riscv_caller.h"

#ifdef __riscv
#include "runtime/linux/unwind/machine.h"

#include <arcprof/arcprof.h>
#include <errno.h>

atomic_uintptr_t arcprof_framed_callees[ARCPROF_FRAMED_CALLEES];

static bool is_return_address(struct arcprof_memory *memory, uintptr_t address)
{
    int32_t context_offset;
    return arcprof_follows_call(memory, address) ||
           arcprof_is_signal_return(memory, address, &context_offset);
}

void arcprof_count_new_call(uintptr_t a0, uintptr_t callee, uintptr_t fp, uintptr_t sp)
{
    int error = errno;
    struct arcprof_memory memory = {0};
    uintptr_t caller = a0;
    uintptr_t saved;
    if (!is_return_address(&memory, a0) && fp > sp &&
        arcprof_memory_word(&memory, fp - sizeof fp, &saved) && is_return_address(&memory, saved)) {
        caller = saved;
        arcprof_framed_callees[callee / sizeof callee % ARCPROF_FRAMED_CALLEES] = callee;
    }
    errno = error;
    mcount_internal(caller, callee);
}
#endif
