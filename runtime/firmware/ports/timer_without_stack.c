/* The timer's interrupt for a handler that passes only two registers. */
#include "runtime/firmware/state.h"

#ifdef ARCPROF_TIMER_TAKES_REGISTERS

void arcprof_timer_interrupt(uintptr_t pc, uintptr_t sp)
{
    arcprof_timer_interrupt_stack(pc, sp, ARCPROF_UNKNOWN_LINK, 0);
}

#endif
