/* A tiny function called very often. Counting its calls costs several times
 * more than running it, and a report should say so. */
#include "spin.h"

#include <stdio.h>

KEEP unsigned next(unsigned state)
{
    return state + 1;
}

KEEP void count_up(void)
{
    unsigned state = 0;
    for (int i = 0; i < 100000000; i++)
        state = next(state);
    printf("%u\n", state);
}

int main(void)
{
    count_up();
    return 0;
}
