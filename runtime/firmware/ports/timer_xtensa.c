/* Samples from CCOMPARE0. */
#include "runtime/firmware/ports/lock.h"

#ifdef __XTENSA__

#ifndef ARCPROF_TIMER_IRQ
#define ARCPROF_TIMER_IRQ 6
#endif

/* A deadline lies at least this many cycles ahead, so that it is written before the count reaches
 * it. */
enum { MIN_LEAD = 64 };

static uint32_t timer_period;

/* A deadline that has passed would not match until the count wraps. */
static void arcprof_set_deadline_after(uint32_t last)
{
    uintptr_t lock = arcprof_port_lock();
    uint32_t now;
    __asm__ volatile("rsr %0, ccount" : "=r"(now));
    uint32_t next = (now - last < timer_period - MIN_LEAD ? last : now) + timer_period;
    __asm__ volatile("wsr %0, ccompare0\n rsync" ::"r"(next));
    arcprof_port_unlock(lock);
}

void arcprof_timer_start(uint32_t period)
{
    uint32_t now, enabled;
    timer_period = period;
    __asm__ volatile("rsr %0, ccount" : "=r"(now));
    arcprof_set_deadline_after(now);
    uintptr_t lock = arcprof_port_lock();
    __asm__ volatile("rsr %0, intenable" : "=r"(enabled));
    __asm__ volatile("wsr %0, intenable\n rsync" ::"r"(enabled | 1u << ARCPROF_TIMER_IRQ));
    arcprof_port_unlock(lock);
}

void arcprof_timer_interrupt(uintptr_t pc, uintptr_t sp)
{
    uint32_t last;
    __asm__ volatile("rsr %0, ccompare0" : "=r"(last));
    arcprof_set_deadline_after(last);
    arcprof_sample(pc, sp);
}

#endif
