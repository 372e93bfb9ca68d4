/* Profiles two ways to count primes on QEMU's mps2-an385, a Cortex-M3 at 25 MHz. */
#include <arcprof/firmware.h>
#include <stdbool.h>

#define UART ((volatile uint32_t *)0x40004000)
#define RESET_CONTROL (*(volatile uint32_t *)0xE000ED0C)

enum { CLOCK_HZ = 25000000, SAMPLE_HZ = 1000 };
enum { UART_DATA, UART_STATE, UART_CONTROL, UART_DIVISOR = 4 };

/* It never waits. A character that it refuses is offered again later. */
ARCPROF_UNPROFILED static int uart_put(int character)
{
    if (UART[UART_STATE] & 1)
        return -1;
    UART[UART_DATA] = (uint32_t)character;
    return character;
}

static bool is_prime_slowly(unsigned number)
{
    for (unsigned divisor = 2; divisor < number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

static bool is_prime(unsigned number)
{
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

static volatile unsigned primes;

static void count_primes(bool (*test)(unsigned), unsigned limit)
{
    for (unsigned number = 2; number < limit; number++) {
        primes += test(number);
        arcprof_pump(16);
    }
}

extern char stack_bottom[], stack_top[]; /* from the linker script */

static void reset(void)
{
    static char buffer[8192];
    UART[UART_DIVISOR] = 16;
    UART[UART_CONTROL] = 1;

    arcprof_init_stacks(buffer, sizeof buffer, SAMPLE_HZ, arcprof_deferred(uart_put));
    arcprof_watch_stack(stack_bottom, stack_top);
    arcprof_timer_start(CLOCK_HZ / SAMPLE_HZ);
    count_primes(is_prime_slowly, 10000);
    count_primes(is_prime, 50000);
    arcprof_dump();

    RESET_CONTROL = 0x05FA0004; /* under -no-reboot, this ends QEMU */
    for (;;)
        continue;
}

__attribute__((section(".vectors"), used)) static void (*const vectors[15])(void) = {
    reset, [14] = arcprof_timer_interrupt, /* SysTick */
};
