/* Walks the stack of a thread of another process, with the runtime's own unwinder. */
#ifndef ANALYZER_RECORD_OUTSIDE_UNWINDER_H
#define ANALYZER_RECORD_OUTSIDE_UNWINDER_H

#include "analyzer/record/outside/remote_memory.h"

enum { DEEPEST_STACK = 8192 };

struct stack {
    uintptr_t frames[DEEPEST_STACK]; /* innermost first: the PC, then each return address less 1 */
    size_t count;                    /* at least 1 */
    bool is_cut;                     /* outer frames are missing */
};

/* For a thread whose callers cannot be found. */
static inline void stack_set_innermost(struct stack *stack, uint64_t pc)
{
    stack->frames[0] = (uintptr_t)pc;
    stack->count = 1;
    stack->is_cut = true;
}

/* Walks a blocked thread, of which the kernel gives SP, the PC and the arguments of its system
 * call. `top` is the inner end of its stack, and the rest is read from the process. */
void unwind_blocked(struct address_space *space, const struct registers *registers,
                    struct stack_copy top, struct stack *stack);

/* Walks a sample. `chain` is what the kernel found by frame pointers: the PC, and then return
 * addresses. It continues a Go stack past the copy, and from one of Go's stacks to another. */
void unwind_sample(struct address_space *space, const struct registers *registers,
                   struct stack_copy copy, const uint64_t *chain, size_t chain_length,
                   struct stack *stack);

#endif
