/* The plain case that every profiler should get right. It is also the program
 * for the cases about builds, C libraries and merging. */
#include "spin.h"

static volatile long ticks;

KEEP void tick(void)
{
    ticks++;
}

KEEP static void major(void)
{
    SPIN_MS(250);
}

KEEP void minor(void)
{
    SPIN_MS(125);
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        major();
    for (int i = 0; i < 2; i++)
        minor();
    for (int i = 0; i < 100000; i++)
        tick();
    return 0;
}
