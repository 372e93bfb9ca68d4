/* A lock that keeps out interrupts and the other RISC-V harts. */
#include <arcprof/firmware.h>
#include <stdatomic.h>

static atomic_int taken;

ARCPROF_UNPROFILED uintptr_t arcprof_lock(void)
{
    uintptr_t status;
    __asm__ volatile("csrrci %0, mstatus, 8" : "=r"(status)::"memory");
    while (atomic_exchange(&taken, 1))
        continue;
    return status & 8;
}

ARCPROF_UNPROFILED void arcprof_unlock(uintptr_t state)
{
    taken = 0;
    __asm__ volatile("csrs mstatus, %0" ::"r"(state) : "memory");
}
