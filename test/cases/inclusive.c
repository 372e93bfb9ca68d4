/* Two callers share one callee: one calls it often for almost nothing, the
 * other once for almost everything. Call counts say nothing about cost. */
#include "spin.h"

KEEP void work(int ms)
{
    if (ms > 0)
        SPIN_MS(ms);
}

KEEP void cheap(void)
{
    for (int i = 0; i < 1000; i++)
        work(0);
    NO_TAIL_CALL();
}

KEEP void costly(void)
{
    work(1000);
    NO_TAIL_CALL();
}

int main(void)
{
    cheap();
    costly();
    return 0;
}
