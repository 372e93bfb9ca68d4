/* Samples from SysTick. */
#include "runtime/firmware/dither.h"

#ifdef ARCPROF_CORTEX_M

#define SYSTICK ((volatile uint32_t *)0xE000E010)
enum { CONTROL, RELOAD, CURRENT, ICSR = (0xE000ED04 - 0xE000E010) / 4 };
enum { ENABLE = 1, INTERRUPT = 2, PROCESSOR_CLOCK = 4, CLEAR_PENDING = 1 << 25 };

static uint32_t timer_period; /* 0 if the vector serves another timer */

/* The period starts after the sample, whose own time is thus charged to no code. This is external
 * only so that the vector can name it. */
void arcprof_timer_reload(void);
void arcprof_timer_reload(void)
{
    /* One and a half of a longer period might not fit in the timer's 24 bits. */
    if (timer_period - 1 < 1 << 23) {
        SYSTICK[RELOAD] = timer_period / 2 + arcprof_jitter(timer_period);
        SYSTICK[CURRENT] = 0;
        SYSTICK[ICSR] = CLEAR_PENDING; /* The old period may have ended during the sample. */
    }
}

ARCPROF_SAMPLING_VECTOR(arcprof_timer_interrupt, arcprof_timer_reload)

void arcprof_timer_start(uint32_t period)
{
    timer_period = period;
    SYSTICK[RELOAD] = period - 1;
    SYSTICK[CURRENT] = 0;
    SYSTICK[CONTROL] = ENABLE | INTERRUPT | PROCESSOR_CLOCK;
}

#endif
