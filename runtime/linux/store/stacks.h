/* A thread profile's tree of sampled stacks. Stacks share their outer frames, so memory follows the
 * distinct stacks. Call these inside a guard. */
#ifndef RUNTIME_LINUX_STACKS_H
#define RUNTIME_LINUX_STACKS_H

#include "runtime/linux/store/thread_profile.h"

struct arcprof_frame_table {
    struct arcprof_table_block head;
    struct arcprof_frame frames[];
};

/* The number of the frame at `address` below frame `parent`, or 0 if there is none. */
uint32_t arcprof_stacks_find(const struct arcprof_thread_profile *profile, uint32_t parent,
                             uintptr_t address);

/* Adds such a frame, in the thread profile's own thread. Returns its number, or 0 if there is no
 * memory. */
uint32_t arcprof_stacks_add(struct arcprof_thread_profile *profile, uint32_t parent,
                            uintptr_t address);

/* Does the one and then the other, and records the module that a new frame lies in. */
uint32_t arcprof_stacks_find_or_add(struct arcprof_thread_profile *profile, uint32_t parent,
                                    uintptr_t address);

/* `number` is from 1 to the thread profile's frame_count. NULL if the frame is out of reach. */
struct arcprof_frame *arcprof_stacks_frame(const struct arcprof_thread_profile *profile,
                                           uint32_t number);

#endif
