#include "stress.h"

load plugin_load;

__attribute__((noinline)) static unsigned scramble(unsigned state)
{
    for (int i = 0; i < 200; i++)
        state = (state ^ state >> 13) * 40503U + 7;
    return state;
}

unsigned plugin_load(unsigned seed)
{
    for (int i = 0; i < 100; i++)
        seed = scramble(seed);
    return seed;
}
