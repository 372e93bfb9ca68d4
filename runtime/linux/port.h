/* The core's port to Linux (see runtime/core/port.h). Each thread counts in a table of its own, so
 * only its own signal handlers can race with it. */
#ifndef RUNTIME_LINUX_PORT_H
#define RUNTIME_LINUX_PORT_H

#include "runtime/core/arcs.h"
#include "runtime/linux/hook.h"
#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/hook_table.h"
#include "runtime/linux/process/startup.h"

/* A table is never more than half full, so every search ends. */
#define ARCPROF_MAX_PROBES UINT32_MAX

typedef char arcprof_port_state;

static inline struct arcprof_arc_table *arcprof_port_enter(arcprof_port_state *state,
                                                           uintptr_t callee)
{
    (void)callee;
    *state = 0;
    if (!arcprof_gate.active && arcprof_gate_should_be_open)
        arcprof_follow_fork();
    return arcprof_gate.open ? arcprof_table : NULL;
}

static inline void arcprof_port_leave(arcprof_port_state state)
{
    (void)state;
}

/* Returns the first slot to try, by the hash that hook.h describes. In an arc table, the field
 * `first` holds the mask of the hook's byte offsets. */
static inline uint32_t arcprof_port_home(const struct arcprof_arc_table *table, uintptr_t caller,
                                         uintptr_t callee)
{
#ifdef __x86_64__
    uintptr_t hash = (caller * ARCPROF_HASH_SHORT_FACTOR + callee) * 9;
#else
    uintptr_t hash =
        (caller * ARCPROF_HASH_FACTOR + callee) * ARCPROF_HASH_FACTOR >> ARCPROF_HASH_SHIFT;
#endif
    return (uint32_t)((hash & table->head.first) / sizeof table->slots[0]);
}

static inline bool arcprof_port_claim(arcprof_count *count)
{
    return __sync_bool_compare_and_swap(count, 0, 1);
}

static inline void arcprof_port_increment(arcprof_count *count)
{
#ifdef __x86_64__
    __asm__("incq %0" : "+m"(*count)); /* one instruction needs no lock against a signal */
#else
    __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
#endif
}

struct arcprof_arc_table *arcprof_port_make_room(struct arcprof_arc_table *table, uintptr_t caller,
                                                 uintptr_t callee);

#endif
