/* What one instruction does to the stack and to the flow of control, for each instruction set of
 * the firmware runtime. Compilers leave much of this out of their call frame information. */
#ifndef ANALYZER_UNWIND_EFFECT_H
#define ANALYZER_UNWIND_EFFECT_H

#include "runtime/linux/unwind/decoder.h"

enum flow {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_BRANCH,      /* to `target`, or on to the next instruction */
    FLOW_JUMP,        /* to `target` */
    FLOW_INDIRECT,    /* to an address from a register or from memory, as in `pop {pc}` */
    FLOW_RETURN,      /* to the address in the link register */
    FLOW_TRAP_RETURN, /* from an exception */
    FLOW_ENTRY,       /* Xtensa's `entry`, which starts a windowed function */
};

/* An access to the word at `offset` from the stack pointer as it was before the instruction. */
struct stack_access {
    bool happens;
    int32_t offset;
};

struct effect {
    unsigned size;
    enum flow flow;
    uint64_t target; /* on ARM, also of a direct call */
    int32_t sp_change;
    bool loses_sp; /* it sets the stack pointer in some other way */
    struct stack_access link_store, frame_store, frame_load;
    bool pops_without_link; /* it pops registers, and neither the link register nor the PC */
    bool is_conditional;
    unsigned conditional_after; /* the number of instructions that Thumb's `it` governs */
};

/* The registers have DWARF's numbers, which on these machines are the processor's too. */
struct machine {
    unsigned word_size;
    unsigned sp, link, frame;
};

/* `word` holds the four bytes at `address`, the first of them lowest. */
typedef struct effect effect_decoder(const struct machine *machine, uint32_t word,
                                     uint64_t address);
effect_decoder effect_of_thumb, effect_of_arm, effect_of_aarch64, effect_of_riscv, effect_of_xtensa;

static inline void effect_go_to(struct effect *effect, enum flow flow, uint64_t from,
                                int32_t distance)
{
    effect->flow = flow;
    effect->target = from + (uint64_t)(int64_t)distance;
}

/* Notes that the register `number` is stored to, or loaded from, `offset` on the stack. */
static inline void effect_transfer(struct effect *effect, const struct machine *machine,
                                   bool is_load, unsigned number, int32_t offset)
{
    struct stack_access access = {true, offset};
    if (number == machine->frame)
        *(is_load ? &effect->frame_load : &effect->frame_store) = access;
    else if (number == machine->link && !is_load)
        effect->link_store = access;
}

#endif
