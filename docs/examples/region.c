/* Profiles one phase of a program. */
#include <arcprof/arcprof.h>
#include <stdio.h>

__attribute__((noinline)) static unsigned step(unsigned state)
{
    return state * 1664525U + 1013904223U;
}

int main(void)
{
    unsigned state = 1;
    for (int i = 0; i < 5000; i++)
        state = step(state);

    arcprof_reset(); /* forget the warm-up */
    for (int i = 0; i < 1000; i++)
        state = step(state);
    arcprof_stop();

    printf("%u\n", step(state));
    return 0;
}
