/* A rule says how to get from a frame to its caller's. It covers SP, FP and the return address. The
 * canonical frame address (CFA) is the caller's SP. */
#ifndef RUNTIME_LINUX_UNWIND_RULE_H
#define RUNTIME_LINUX_UNWIND_RULE_H

#include "runtime/linux/unwind/eh_frame.h"

/* The first two kinds describe an ordinary frame. */
enum arcprof_rule_kind {
    ARCPROF_RULE_OFFSET,     /* the CFA is `cfa_register` plus `cfa_offset` */
    ARCPROF_RULE_EXPRESSION, /* the CFA is the value of the expression at `cfa_offset` */
    ARCPROF_RULE_SIGNAL,     /* an mcontext_t is at SP plus `cfa_offset` */
    ARCPROF_RULE_GUESS,      /* no unwind data describes this code */
    /* Perhaps a frame: an address in no module that follows no call. An interpreter that was
     * generated at run time, as Java's is, pushes such return addresses and then jumps. */
    ARCPROF_RULE_UNCONFIRMED,
    ARCPROF_RULE_OUTERMOST, /* the function has no caller */
    ARCPROF_RULE_UNKNOWN,   /* the unwind data cannot be followed */
    ARCPROF_RULE_COROUTINE, /* not a frame: the return address that a coroutine was set up with */
    ARCPROF_RULE_NO_CALL,   /* not a frame: no call returns here */
};

/* Where the caller's value of a register is, and what the offset beside it means. */
enum arcprof_location {
    ARCPROF_UNCHANGED,
    ARCPROF_AT_CFA,        /* it is stored at the CFA plus the offset */
    ARCPROF_AT_FP,         /* it is stored at FP plus the offset */
    ARCPROF_AT_EXPRESSION, /* it is stored where the expression at the offset says */
    ARCPROF_IS_CFA,        /* it is the CFA plus the offset */
    ARCPROF_IS_EXPRESSION, /* it is the value of the expression at the offset */
    ARCPROF_IN_REGISTER,   /* the offset is that register's number */
    ARCPROF_UNDEFINED,
};

/* The offset of an expression counts from the address that the rule is for. */
struct arcprof_rule {
    int32_t cfa_offset, fp_offset, return_offset;
    uint8_t kind, cfa_register, fp_location, return_location;
};

/* Runs the FDE's programs (DWARF 5, 6.4.2) as far as `address`. The rule's fields for FP describe
 * the register `fp_column`, which is ARCPROF_FP_COLUMN unless another register is being sought. */
struct arcprof_rule arcprof_rule_at(const struct arcprof_fde *fde, uintptr_t address,
                                    unsigned fp_column);

#endif
