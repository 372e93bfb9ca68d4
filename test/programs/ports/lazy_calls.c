/* Under LD_BIND_NOT the loader looks strtol() up at each call, which takes nearly all the time. */
#include "test/cases/spin.h"

#include <stdlib.h>

static const char *volatile digit = "1";

KEEP void bind_often(void)
{
    while (clock() < CLOCKS_PER_SEC / 2)
        for (int i = 0; i < 2000; i++)
            digit += strtol(digit, NULL, 10) - 1;
}

int main(void)
{
    bind_often();
    return 0;
}
