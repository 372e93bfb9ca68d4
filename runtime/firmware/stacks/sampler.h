/* Records a sample with its task and its stack. */
#ifndef RUNTIME_FIRMWARE_STACKS_SAMPLER_H
#define RUNTIME_FIRMWARE_STACKS_SAMPLER_H

#include <stdint.h>

/* This is the `count_stack` of struct arcprof_state. */
void arcprof_count_stack(uintptr_t pc, uintptr_t sp, uintptr_t link, uintptr_t frame);

#endif
