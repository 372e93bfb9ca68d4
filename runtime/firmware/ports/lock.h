/* arcprof_port_lock() keeps out all other code that may count a call or take a sample. It returns
 * what arcprof_port_unlock() needs to put things back. */
#ifndef RUNTIME_FIRMWARE_PORTS_LOCK_H
#define RUNTIME_FIRMWARE_PORTS_LOCK_H

#include "arcprof/firmware.h"
#include "runtime/firmware/config.h"

#define ARCPROF_INLINE static inline __attribute__((always_inline))

ARCPROF_INLINE uintptr_t arcprof_port_lock(void)
{
    uintptr_t state;
#if defined(ARCPROF_CORTEX_M) && !defined(ARCPROF_OWN_LOCK)
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(state)::"memory");
#elif defined(__riscv) && !defined(ARCPROF_OWN_LOCK)
    __asm__ volatile("csrrci %0, mstatus, 8" : "=r"(state)::"memory");
#elif defined(__XTENSA__) && !defined(ARCPROF_OWN_LOCK)
    __asm__ volatile("rsil %0, 15" : "=r"(state)::"memory");
#else
    state = arcprof_lock();
#endif
    return state;
}

ARCPROF_INLINE void arcprof_port_unlock(uintptr_t state)
{
#if defined(ARCPROF_CORTEX_M) && !defined(ARCPROF_OWN_LOCK)
    __asm__ volatile("msr primask, %0" ::"r"(state) : "memory");
#elif defined(__riscv) && !defined(ARCPROF_OWN_LOCK)
    __asm__ volatile("csrs mstatus, %0" ::"r"(state & 8) : "memory");
#elif defined(__XTENSA__) && !defined(ARCPROF_OWN_LOCK)
    __asm__ volatile("wsr %0, ps\n rsync" ::"r"(state) : "memory");
#else
    arcprof_unlock(state);
#endif
}

/* Releases the lock just long enough for pending interrupts to run, and takes it again. */
ARCPROF_INLINE void arcprof_port_yield(uintptr_t state)
{
    arcprof_port_unlock(state);
#ifdef ARCPROF_CORTEX_M
    __asm__ volatile("isb");
#endif
    arcprof_port_lock();
}

#endif
