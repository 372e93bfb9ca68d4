#include "runtime/firmware/state.h"

enum { MAX_DRAIN_STACK = 512 };

/* True if the sample interrupted a drain, whose time is not the program's. A task that preempts the
 * drain runs on another stack, and is sampled as usual. */
ARCPROF_INLINE bool interrupted_a_drain(uintptr_t sp)
{
    return arcprof_state.drain_sp && (sp == 0 || arcprof_state.drain_sp - sp < MAX_DRAIN_STACK);
}

void arcprof_sample(uintptr_t pc, uintptr_t sp)
{
    struct arcprof_state *state = &arcprof_state;
    uintptr_t lock = arcprof_port_lock();
    if (state->listener)
        state->listener(pc, 1);
    if (arcprof_is_recording() && !interrupted_a_drain(sp)) {
        state->random = state->random * ARCPROF_HASH_MULTIPLIER + 1;
        arcprof_bins_count(state->bins, state->run, pc, state->random);
        uintptr_t depth = state->stack_top - sp;
        if (depth <= state->stack_size && depth > state->run->stack_bytes)
            state->run->stack_bytes = (uint32_t)depth;
    }
    arcprof_port_unlock(lock);
}

void arcprof_watch_stack(const void *bottom, const void *top)
{
    uintptr_t lock = arcprof_port_lock();
    arcprof_state.stack_top = (uintptr_t)top;
    arcprof_state.stack_size = (uintptr_t)top - (uintptr_t)bottom;
    arcprof_port_unlock(lock);
}
