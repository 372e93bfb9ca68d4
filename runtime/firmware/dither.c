#include "runtime/firmware/dither.h"

uint32_t arcprof_dither(uint32_t period)
{
    /* The mean is exact even if a slow timer's period is only a few counts. */
    return period - period / 2 + arcprof_jitter(period | 1);
}
