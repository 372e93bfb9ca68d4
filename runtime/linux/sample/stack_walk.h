/* Finds the frame of the thread's stack tree that a sample belongs to. */
#ifndef RUNTIME_LINUX_SAMPLE_STACK_WALK_H
#define RUNTIME_LINUX_SAMPLE_STACK_WALK_H

#include "runtime/linux/sample/thread.h"

/* Returns the number of the innermost frame, or 0 if there is no memory for it. The walk can move
 * the thread to another profile; the number is one of arcprof_current_profile_peek(). Call it
 * inside a guard, in a thread that has a profile. */
uint32_t arcprof_walk_stack(struct arcprof_sampler *sampler, const ucontext_t *context);

#endif
