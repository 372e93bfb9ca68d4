/* Varies the time between samples, so that they cannot keep step with periodic work. */
#ifndef RUNTIME_FIRMWARE_DITHER_H
#define RUNTIME_FIRMWARE_DITHER_H

#include "runtime/firmware/state.h"

/* Returns a random number below `limit`, and notes in the profile that the period varies. Each
 * sample draws a new number. This takes no lock, since it runs in the sampling interrupt. */
ARCPROF_INLINE uint32_t arcprof_jitter(uint32_t limit)
{
    if (arcprof_is_recording())
        arcprof_state.run->block.flags |= ARCPROF_RUN_DITHERED;
#if defined(ARCPROF_THUMB2_HOOK) || UINTPTR_MAX > UINT32_MAX
    return (uint32_t)((uint64_t)arcprof_state.random * limit >> 32);
#else /* The smallest processors have no wide product. */
    uint32_t fraction = arcprof_state.random >> 16;
    return (limit >> 16) * fraction + ((limit & 0xFFFF) * fraction >> 16);
#endif
}

#endif
