/* Most of the elapsed time passes off the CPU, waiting as for a slow device.
 * A CPU profile is right to leave it out, but should say how much it is. */
#include "spin.h"

#include <errno.h>

KEEP void wait_for_device(void)
{
    struct timespec left = {.tv_nsec = 200000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

KEEP void compute(void)
{
    SPIN_MS(50);
}

int main(void)
{
    for (int i = 0; i < 4; i++) {
        wait_for_device();
        compute();
    }
    return 0;
}
