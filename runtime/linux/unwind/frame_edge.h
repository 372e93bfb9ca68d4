/* Finds the caller of interrupted code that has no unwind data, where the frame pointer would skip
 * it.
 *
 * FP leads to a function's own frame record only in the function's body. In a prologue, in an
 * epilogue, and in a function that has no frame, it leads to the caller's record. The instructions
 * at hand tell these cases apart. lookahead.c does this for AArch64 and RISC-V, and frame_edge.c
 * for the other machines. */
#ifndef RUNTIME_LINUX_UNWIND_FRAME_EDGE_H
#define RUNTIME_LINUX_UNWIND_FRAME_EDGE_H

#include "runtime/linux/unwind/rule.h"

enum arcprof_frame_edge {
    ARCPROF_NO_EDGE,     /* the code is in a function's body, or cannot be told from one */
    ARCPROF_WHOLE_FRAME, /* the rule's CFA is the caller's SP */
    ARCPROF_RECORD_ONLY, /* the frame may go on above the rule's CFA */
};

/* Stores the rule for `pc`, unless the result is ARCPROF_NO_EDGE. */
enum arcprof_frame_edge arcprof_rule_at_frame_edge(struct arcprof_memory *memory, uintptr_t pc,
                                                   struct arcprof_rule *rule);

#endif
