/* Samples from CCOMPARE0. */
#include "runtime/firmware/ports/lock.h"

#ifdef __XTENSA__

#ifndef ARCPROF_TIMER_IRQ
#define ARCPROF_TIMER_IRQ 6
#endif

static uint32_t timer_period;

/* The lock keeps the count from passing the deadline before that is written, since it would then
 * not match until the count wraps. */
static void arcprof_set_deadline(void)
{
    uint32_t period = arcprof_dither(timer_period);
    uintptr_t lock = arcprof_port_lock();
    uint32_t now;
    __asm__ volatile("rsr %0, ccount" : "=r"(now));
    __asm__ volatile("wsr %0, ccompare0\n rsync" ::"r"(now + period));
    arcprof_port_unlock(lock);
}

void arcprof_timer_start(uint32_t period)
{
    uint32_t enabled;
    timer_period = period;
    arcprof_set_deadline();
    uintptr_t lock = arcprof_port_lock();
    __asm__ volatile("rsr %0, intenable" : "=r"(enabled));
    __asm__ volatile("wsr %0, intenable\n rsync" ::"r"(enabled | 1u << ARCPROF_TIMER_IRQ));
    arcprof_port_unlock(lock);
}

void arcprof_timer_interrupt_stack(uintptr_t pc, uintptr_t sp, uintptr_t link, uintptr_t frame)
{
    /* The period starts after the sample, whose own time is thus charged to no code. */
    arcprof_sample_stack(pc, sp, link, frame);
    arcprof_set_deadline();
}

#endif
