#include <arcprof/arcprof.h>

void work(void);

static volatile int steps;

static __attribute__((noinline)) void step(void)
{
    steps++;
}

/* Of 1500 steps, 1000 are recorded. */
__attribute__((noinline)) void work(void)
{
    while (steps < 1000)
        step();
    arcprof_stop();
    while (steps < 1500)
        step();
    arcprof_start();
}
