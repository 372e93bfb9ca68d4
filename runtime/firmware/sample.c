/* Takes a sample, and watches the depth of the stack. */
#include "runtime/firmware/state.h"
#include "runtime/firmware/transports/transport.h"

void arcprof_sample_stack(uintptr_t pc, uintptr_t sp, uintptr_t link, uintptr_t frame)
{
    struct arcprof_state *state = &arcprof_state;
    uintptr_t lock = arcprof_port_lock();
    state->random = state->random * ARCPROF_HASH_MULTIPLIER + 1;
    if (state->listener)
        state->listener(pc, 1);
    if (state->transport && state->transport->sampled)
        state->transport->sampled(sp);
    /* The time of a drain is not the program's. */
    if (arcprof_is_recording() && !arcprof_interrupted_output(state->drain_sp, sp)) {
        state->lock_state = lock;
        if (state->count_stack)
            state->count_stack(pc, sp, link, frame);
        else
            arcprof_bins_count(state->bins, state->run, pc, state->random);
        if (state->note_depth)
            state->note_depth(sp);
    }
    arcprof_port_unlock(lock);
}

void arcprof_sample(uintptr_t pc, uintptr_t sp)
{
    arcprof_sample_stack(pc, sp, ARCPROF_UNKNOWN_LINK, 0);
}

static void arcprof_note_depth(uintptr_t sp)
{
    struct arcprof_state *state = &arcprof_state;
    uintptr_t depth = state->stack_top - sp;
    if (depth <= state->stack_size && depth > state->run->stack_bytes)
        state->run->stack_bytes = (uint32_t)depth;
}

void arcprof_watch_stack(const void *bottom, const void *top)
{
    uintptr_t lock = arcprof_port_lock();
    arcprof_state.stack_top = (uintptr_t)top;
    arcprof_state.stack_size = (uintptr_t)top - (uintptr_t)bottom;
    arcprof_state.note_depth = arcprof_note_depth;
    arcprof_port_unlock(lock);
}
