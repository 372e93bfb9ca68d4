/* All that the firmware runtime keeps outside the user's buffer, but for its output. */
#ifndef RUNTIME_FIRMWARE_STATE_H
#define RUNTIME_FIRMWARE_STATE_H

#include "runtime/classic/ticks.h"
#include "runtime/core/arcs.h"
#include "runtime/core/bins.h"
#include "runtime/firmware/lock.h"

struct arcprof_state {
    /* The Thumb-2 hook loads these five with one instruction. */
    uint32_t recording; /* ARCPROF_RECORDING, or anything else */
    struct arcprof_arc *slots;
    uint32_t homes; /* the slots at which a search may start */
    uint32_t multiplier, slot_size;

    struct arcprof_run_block *run; /* cut short; the blocks up to `arcs` describe the run */
    struct arcprof_arc_table *arcs;
    struct arcprof_bin_table *bins;
    uint32_t random;
    const struct arcprof_transport *transport;
    uintptr_t lock_state; /* of the call that is being counted */
    uintptr_t drain_sp;   /* of the call that is draining; 0 if none is */
    uintptr_t stack_top, stack_size;
    arcprof_tick_listener *listener;
};

extern struct arcprof_state arcprof_state;

ARCPROF_INLINE bool arcprof_is_recording(void)
{
    return *(volatile uint32_t *)&arcprof_state.recording == ARCPROF_RECORDING;
}

#endif
