/* arcprof_port_lock() keeps out all other code that may count a call or take a sample. It returns
 * what arcprof_port_unlock() needs to put things back. */
#ifndef RUNTIME_FIRMWARE_PORTS_LOCK_H
#define RUNTIME_FIRMWARE_PORTS_LOCK_H

#include "arcprof/firmware.h"
#include "runtime/firmware/config.h"

#define ARCPROF_INLINE static inline __attribute__((always_inline))

/* On a processor that has no port, the firmware defines the lock. */
#if !defined(ARCPROF_CORTEX_M) && !defined(ARCPROF_CORTEX_AR) && !defined(ARCPROF_AARCH64) &&      \
    !defined(__riscv) && !defined(__XTENSA__) && !defined(ARCPROF_OWN_LOCK)
#define ARCPROF_OWN_LOCK
#endif

ARCPROF_INLINE uintptr_t arcprof_port_lock(void)
{
    uintptr_t state;
#if defined(ARCPROF_OWN_LOCK)
    state = arcprof_lock();
#elif defined(ARCPROF_CORTEX_M)
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(state)::"memory");
#elif defined(ARCPROF_CORTEX_AR)
    __asm__ volatile("mrs %0, cpsr\n cpsid if" : "=r"(state)::"memory");
#elif defined(ARCPROF_AARCH64)
    __asm__ volatile("mrs %0, daif\n msr daifset, #3" : "=r"(state)::"memory");
#elif defined(__riscv)
    __asm__ volatile("csrrci %0, mstatus, 8" : "=r"(state)::"memory");
#else
    __asm__ volatile("rsil %0, 15" : "=r"(state)::"memory");
#endif
    return state;
}

ARCPROF_INLINE void arcprof_port_unlock(uintptr_t state)
{
#if defined(ARCPROF_OWN_LOCK)
    arcprof_unlock(state);
#elif defined(ARCPROF_CORTEX_M)
    __asm__ volatile("msr primask, %0" ::"r"(state) : "memory");
#elif defined(ARCPROF_CORTEX_AR)
    __asm__ volatile("msr cpsr_c, %0" ::"r"(state) : "memory");
#elif defined(ARCPROF_AARCH64)
    __asm__ volatile("msr daif, %0" ::"r"(state) : "memory");
#elif defined(__riscv)
    __asm__ volatile("csrs mstatus, %0" ::"r"(state & 8) : "memory");
#else
    __asm__ volatile("wsr %0, ps\n rsync" ::"r"(state) : "memory");
#endif
}

/* Releases the lock just long enough for pending interrupts to run, and takes it again. */
ARCPROF_INLINE void arcprof_port_yield(uintptr_t state)
{
    arcprof_port_unlock(state);
#if defined(ARCPROF_CORTEX_M) || defined(ARCPROF_CORTEX_AR) || defined(ARCPROF_AARCH64)
    __asm__ volatile("isb");
#endif
    arcprof_port_lock();
}

#endif
