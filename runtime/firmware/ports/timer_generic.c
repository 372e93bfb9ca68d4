/* Samples from the virtual timer of ARM's Generic Timer. The firmware routes its interrupt through
 * the interrupt controller, and acknowledges it there. */
#include "arcprof/firmware.h"
#include "runtime/firmware/config.h"

#ifdef ARCPROF_GENERIC_TIMER

#ifdef ARCPROF_AARCH64
#define SET_TIME_LEFT "msr cntv_tval_el0, %0"
#define SET_CONTROL "msr cntv_ctl_el0, %0"
#else
#define SET_TIME_LEFT "mcr p15, 0, %0, c14, c3, 0"
#define SET_CONTROL "mcr p15, 0, %0, c14, c3, 1"
#endif

enum { ENABLE = 1 };

static uint32_t timer_period;

/* The barrier lets the timer drop its interrupt before the caller acknowledges that. */
static void arcprof_set_deadline(void)
{
    __asm__ volatile(SET_TIME_LEFT "\n isb" ::"r"((uintptr_t)arcprof_dither(timer_period)));
}

void arcprof_timer_start(uint32_t period)
{
    timer_period = period;
    arcprof_set_deadline();
    __asm__ volatile(SET_CONTROL ::"r"((uintptr_t)ENABLE));
}

void arcprof_timer_interrupt_stack(uintptr_t pc, uintptr_t sp, uintptr_t link, uintptr_t frame)
{
    /* The period starts after the sample, whose own time is thus charged to no code. */
    arcprof_sample_stack(pc, sp, link, frame);
    arcprof_set_deadline();
}

#endif
