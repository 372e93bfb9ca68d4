/* Samples from the machine timer of the hart that starts it. */
#include "arcprof/firmware.h"

#ifdef __riscv

#ifndef ARCPROF_CLINT
#define ARCPROF_CLINT 0x02000000
#endif

enum { MTIMECMP = 0x4000, MTIME = 0xBFF8, MACHINE_TIMER_INTERRUPT = 1 << 7 };

static uint32_t timer_period;

static volatile uint32_t *clint(uintptr_t offset)
{
    return (volatile uint32_t *)(ARCPROF_CLINT + offset);
}

static volatile uint32_t *arcprof_deadline(void)
{
    uintptr_t hart;
    __asm__("csrr %0, mhartid" : "=r"(hart));
    return clint(MTIMECMP + 8 * hart);
}

static uint64_t arcprof_read_halves(const volatile uint32_t *halves)
{
    for (;;) {
        uint32_t high = halves[1], low = halves[0];
        if (high == halves[1])
            return (uint64_t)high << 32 | low;
    }
}

static void arcprof_set_deadline(void)
{
    uint64_t time = arcprof_read_halves(clint(MTIME)) + arcprof_dither(timer_period);
    volatile uint32_t *halves = arcprof_deadline();
    /* While the two halves are written, the deadline must never lie in the past. */
    halves[0] = UINT32_MAX;
    halves[1] = (uint32_t)(time >> 32);
    halves[0] = (uint32_t)time;
}

void arcprof_timer_start(uint32_t period)
{
    timer_period = period;
    arcprof_set_deadline();
    __asm__ volatile("csrs mie, %0" ::"r"(MACHINE_TIMER_INTERRUPT));
}

void arcprof_timer_interrupt_stack(uintptr_t pc, uintptr_t sp, uintptr_t link, uintptr_t frame)
{
    /* The period starts after the sample, whose own time is thus charged to no code. */
    arcprof_sample_stack(pc, sp, link, frame);
    arcprof_set_deadline();
}

#endif
