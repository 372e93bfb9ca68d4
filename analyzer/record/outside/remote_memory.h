/* What the runtime's unwinder sees while it walks the stack of another process: this file defines
 * the functions of runtime/linux/unwind/other_process.h. Those take no context, so there is one
 * walk at a time, and only one thread of the recorder may use this. */
#ifndef ANALYZER_RECORD_OUTSIDE_REMOTE_MEMORY_H
#define ANALYZER_RECORD_OUTSIDE_REMOTE_MEMORY_H

#include "analyzer/record/outside/address_space.h"
#include "analyzer/record/outside/registers.h"
#include "runtime/linux/unwind/lookup.h"

/* A copy of a thread's stack. `bytes` is aligned as `start` is. */
struct stack_copy {
    uint64_t start;
    const uint8_t *bytes;
    size_t size;
};

/* Begins a walk in `space`. If the thread `is_blocked`, the rest of its stack is read from the
 * process when it is needed. Both pointers are borrowed until the next call. */
void remote_memory_use(struct address_space *space, struct stack_copy stack, bool is_blocked);

/* Puts the registers where the unwinder can read them as an mcontext_t, and returns the address. */
uintptr_t remote_memory_place_registers(const struct registers *registers);

/* The table that it returns is valid until the next call. */
arcprof_unwind_lookup remote_memory_table;

#endif
