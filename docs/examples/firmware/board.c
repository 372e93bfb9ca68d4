#include "board.h"

#include <arcprof/firmware.h>

#define TIMER ((volatile uint32_t *)0x40000000)
#define UART ((volatile uint32_t *)0x40004000)
#define RESET_CONTROL (*(volatile uint32_t *)0xE000ED0C)

enum { TIMER_CONTROL, TIMER_VALUE, TIMER_RELOAD };
enum { UART_DATA, UART_STATE, UART_CONTROL, UART_DIVISOR = 4 };

ARCPROF_UNPROFILED int uart_put(int character)
{
    if (UART[UART_STATE] & 1)
        return -1;
    UART[UART_DATA] = (uint32_t)character;
    return character;
}

/* QEMU has no DWT cycle counter, so this reads a timer that counts down. */
ARCPROF_UNPROFILED uint32_t cycles(void)
{
    return ~TIMER[TIMER_VALUE];
}

static void reset(void)
{
    UART[UART_DIVISOR] = 16;
    UART[UART_CONTROL] = 1;
    TIMER[TIMER_RELOAD] = UINT32_MAX;
    TIMER[TIMER_CONTROL] = 1;

    main();

    RESET_CONTROL = 0x05FA0004; /* under -no-reboot, this ends QEMU */
    for (;;)
        continue;
}

__attribute__((section(".vectors"), used)) static void (*const vectors[15])(void) = {
    reset, [14] = arcprof_timer_interrupt, /* SysTick */
};
