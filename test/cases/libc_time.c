/* Most of the time passes inside the C library, on behalf of scan. */
#include "spin.h"

#include <string.h>

static char text[1 << 20];
static volatile size_t length;

KEEP void scan(const char *string)
{
    double start, now;
    READ_CPU_MS(start);
    do {
        for (int i = 0; i < 20; i++)
            length = strlen(string + i);
        READ_CPU_MS(now);
    } while (now - start < 800);
}

KEEP void compute(void)
{
    SPIN_MS(200);
}

int main(void)
{
    memset(text, 'x', sizeof text - 1);
    scan(text);
    compute();
    return 0;
}
