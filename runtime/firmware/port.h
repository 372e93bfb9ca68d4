/* The core's port (see runtime/core/port.h) to bare metal: one table, under one short lock. */
#ifndef RUNTIME_FIRMWARE_PORT_H
#define RUNTIME_FIRMWARE_PORT_H

#include "runtime/firmware/state.h"

/* This bounds the time with interrupts off. */
#define ARCPROF_MAX_PROBES 24

typedef struct {
    uintptr_t lock;
    bool held;
} arcprof_port_state;

/* The lock is not taken until recording has begun, because start-up code may get here before the
 * firmware's own lock works. */
ARCPROF_INLINE struct arcprof_arc_table *arcprof_port_enter(arcprof_port_state *state,
                                                            uintptr_t callee)
{
    (void)callee;
    state->lock = 0;
    state->held = arcprof_is_recording();
    if (!state->held)
        return NULL;
    arcprof_state.lock_state = state->lock = arcprof_port_lock();
    return arcprof_is_recording() ? arcprof_state.arcs : NULL;
}

ARCPROF_INLINE void arcprof_port_leave(arcprof_port_state state)
{
    if (state.held)
        arcprof_port_unlock(state.lock);
}

ARCPROF_INLINE uint32_t arcprof_port_home(const struct arcprof_arc_table *table, uintptr_t caller,
                                          uintptr_t callee)
{
    (void)table;
    uint32_t hash = (uint32_t)(caller + (callee << 7)) * arcprof_state.multiplier;
#ifdef ARCPROF_THUMB2_HOOK
    return (uint32_t)((uint64_t)hash * arcprof_state.homes >> 32);
#else
    return arcprof_slot_of_hash(hash, arcprof_state.homes);
#endif
}

ARCPROF_INLINE bool arcprof_port_claim(arcprof_count *count)
{
    *count = 1;
    return true;
}

ARCPROF_INLINE void arcprof_port_increment(arcprof_count *count)
{
    ++*count;
}

struct arcprof_arc_table *arcprof_port_make_room(struct arcprof_arc_table *table, uintptr_t caller,
                                                 uintptr_t callee);

ARCPROF_INLINE struct arcprof_arc *arcprof_slots_end(void)
{
    return (struct arcprof_arc *)arcprof_state.bins; /* the next block */
}

/* Frees a slot by clearing only its callee, and returns that callee. The caller holds the lock. */
ARCPROF_INLINE uintptr_t arcprof_arcs_remove(struct arcprof_arc_table *table,
                                             struct arcprof_arc *slot)
{
    uintptr_t callee = slot->callee;
    table->head.used -= callee != 0;
    slot->callee = 0;
    return callee;
}

#endif
