/* The board that the examples run on: QEMU's mps2-an385, a Cortex-M3. It calls main() after a
 * reset, and has arcprof_timer_interrupt() as its SysTick vector. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

enum { CLOCK_HZ = 25000000 };

/* The linker script defines these. */
extern char stack_bottom[], stack_top[];

/* Sends a character, or returns -1 at once if the UART is busy. */
int uart_put(int character);

/* Counts up at CLOCK_HZ, and wraps at 2^32. */
uint32_t cycles(void);

int main(void);

#endif
