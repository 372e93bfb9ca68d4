/* With counted_main.c and at -O0: each function runs a known number of times. */
#include "counted.h"

static int twice(int value)
{
    return value * 2;
}

static int thrice(int value)
{
    return value + twice(value);
}

int other(int value)
{
    int sum = 0;
    for (int i = 0; i < value; i++) {
        sum += thrice(i);
        if (i & 1)
            sum += halve(i);
    }
    return sum;
}
