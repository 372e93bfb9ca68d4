/* Walks the stack of an interrupted thread by the rules in .eh_frame.
 *
 * A walk may run in a signal handler, in any number of threads at once. It takes no lock, allocates
 * nothing, and reads no page before the kernel has said that it is readable. It may change errno.
 */
#ifndef RUNTIME_LINUX_UNWIND_UNWIND_H
#define RUNTIME_LINUX_UNWIND_UNWIND_H

#include "runtime/linux/unwind/lookup.h"

#include <ucontext.h>

uintptr_t arcprof_context_pc(const ucontext_t *context);
uintptr_t arcprof_context_sp(const ucontext_t *context);

/* Stores the stack in `frames`, innermost first: the interrupted PC, then each return address less
 * 1. Returns how many, which is at least 1, as `capacity` must be. `cut` tells whether outer frames
 * are missing. The stack of a coroutine ends, whole, at its entry function. */
size_t arcprof_unwind(const ucontext_t *context, arcprof_unwind_lookup *lookup, uintptr_t *frames,
                      size_t capacity, bool *cut);

/* Where a walk stopped. */
struct arcprof_walk_end {
    bool cut;
    bool lacks_fp; /* the last frame's rule counts from FP, which was 0 */
    uintptr_t sp;  /* of the last frame */
};

/* The same walk, from the mcontext_t at the address `registers`. `memory` has the pages that are
 * already known to be readable. */
size_t arcprof_unwind_from(uintptr_t registers, const struct arcprof_memory *memory,
                           arcprof_unwind_lookup *lookup, uintptr_t *frames, size_t capacity,
                           struct arcprof_walk_end *end);

#endif
