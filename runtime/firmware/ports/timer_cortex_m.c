/* Samples from SysTick. */
#include "arcprof/firmware.h"
#include "runtime/firmware/hook.h"

#ifdef ARCPROF_CORTEX_M

#define SYSTICK ((volatile uint32_t *)0xE000E010)
enum { CONTROL, RELOAD, CURRENT };
enum { ENABLE = 1, INTERRUPT = 2, PROCESSOR_CLOCK = 4 };

void arcprof_timer_start(uint32_t period)
{
    SYSTICK[RELOAD] = period - 1;
    SYSTICK[CURRENT] = 0;
    SYSTICK[CONTROL] = ENABLE | INTERRUPT | PROCESSOR_CLOCK;
}

#endif
