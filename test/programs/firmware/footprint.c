/* Links what a typical firmware needs of the runtime, with the one transport TRANSPORT. */
#include "board.h"

#ifndef TRANSPORT
#define TRANSPORT NULL
#endif
#ifndef INIT
#define INIT arcprof_init
#endif

int main(void)
{
    static char buffer[2048];
#ifdef DITHERED
    __asm__ volatile("" ::"r"(arcprof_timer_interrupt)); /* as a vector table would */
#endif
    INIT(buffer, sizeof buffer, 1000, TRANSPORT);
    board_start_timer(1000);
    return arcprof_dump();
}
