/* A thread profile's tree of sampled stacks. Stacks share their outer frames, so memory grows only
 * with the number of distinct stacks. Call these inside a guard. */
#ifndef RUNTIME_LINUX_STACKS_H
#define RUNTIME_LINUX_STACKS_H

#include "runtime/linux/store/thread_profile.h"

struct arcprof_frame_table {
    struct arcprof_table_block head;
    struct arcprof_frame frames[];
};

/* Returns the number of the frame at `address` whose caller is frame `parent`, or 0 if there is
 * none. An outermost frame has the parent 0. */
uint32_t arcprof_stacks_find(const struct arcprof_thread_profile *profile, uint32_t parent,
                             uintptr_t address);

/* Does the same, but adds a frame that is missing, and records the module that it lies in. Returns
 * 0 if there is no memory. Only the thread that owns the profile may call it. */
uint32_t arcprof_stacks_find_or_add(struct arcprof_thread_profile *profile, uint32_t parent,
                                    uintptr_t address);

/* `number` is from 1 to the profile's frame_count. Returns NULL if the frame is out of reach. */
struct arcprof_frame *arcprof_stacks_frame(const struct arcprof_thread_profile *profile,
                                           uint32_t number);

#endif
