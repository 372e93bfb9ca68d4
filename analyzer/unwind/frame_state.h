/* How to find the caller at one instruction. */
#ifndef ANALYZER_UNWIND_FRAME_STATE_H
#define ANALYZER_UNWIND_FRAME_STATE_H

#include <stdbool.h>
#include <stdint.h>

enum frame_kind {
    FRAME_FROM_SP,    /* the caller's stack pointer is `size` above the stack pointer */
    FRAME_FROM_FRAME, /* it is `size` above the frame register */
    FRAME_UNKNOWN,
    FRAME_OUTERMOST,
};

/* All zero is the state at a function's first instruction. The return address and the caller's
 * frame register lie `link_slot` and `frame_slot` bytes below the caller's stack pointer. A slot of
 * 0 means that the value is still in its register. */
struct frame_state {
    enum frame_kind kind;
    int64_t size, link_slot, frame_slot;
};

static inline bool frame_states_equal(struct frame_state a, struct frame_state b)
{
    return a.kind == b.kind && a.size == b.size && a.link_slot == b.link_slot &&
           a.frame_slot == b.frame_slot;
}

#endif
