/* Profiles two ways to count primes. */
#include "board.h"

#include <arcprof/firmware.h>
#include <stdbool.h>

enum { SAMPLE_HZ = 1000 };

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

int main(void)
{
    static char buffer[8192];
    arcprof_init_stacks(buffer, sizeof buffer, SAMPLE_HZ, arcprof_deferred(uart_put));
    arcprof_watch_stack(stack_bottom, stack_top);
    arcprof_timer_start(CLOCK_HZ / SAMPLE_HZ);

    count_primes(is_prime_slowly, 10000);
    count_primes(is_prime, 50000);
    return arcprof_dump();
}
