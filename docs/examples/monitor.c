#include <arcprof/arcprof.h>
#include <stdio.h>

extern char __executable_start[], etext[];

static unsigned short buffer[20000];

__attribute__((noinline)) unsigned collatz_steps(unsigned long long n)
{
    unsigned steps = 0;
    for (; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

int main(void)
{
    if (monitor(__executable_start, etext, buffer, sizeof buffer, 100) != 0)
        return 1;
    unsigned total = 0;
    for (unsigned n = 1; n <= 500000; n++)
        total += collatz_steps(n);
    printf("%u steps\n", total);
    return 0; /* writes mon.out */
}
