/* The whole run takes 8 ms, less than one period of a 100 Hz sampler: the
 * size of a unit test or a command-line filter. Only a faster sampler, or
 * many runs added together, can tell the two functions apart. */
#include "spin.h"

KEEP void parse(void)
{
    SPIN_MS(6);
}

KEEP void print(void)
{
    SPIN_MS(2);
}

int main(void)
{
    parse();
    print();
    NO_TAIL_CALL();
    return 0;
}
