/* How to get from one frame to its caller's. Only SP, FP and the return address are followed. */
#ifndef RUNTIME_LINUX_UNWIND_RULE_H
#define RUNTIME_LINUX_UNWIND_RULE_H

#include "runtime/linux/unwind/eh_frame.h"

enum arcprof_rule_kind {
    /* The CFA, which is the caller's SP, is `cfa_register` plus `cfa_offset`. */
    ARCPROF_RULE_OFFSET,
    ARCPROF_RULE_INDIRECT, /* the CFA is stored at that sum, as in a realigned frame */
    ARCPROF_RULE_SIGNAL,   /* an mcontext_t is at SP plus `cfa_offset` */
    ARCPROF_RULE_GUESS,    /* code that nothing describes */
    ARCPROF_RULE_OUTERMOST,
    ARCPROF_RULE_UNKNOWN,   /* described in a way that cannot be followed */
    ARCPROF_RULE_COROUTINE, /* not a frame: the return address that a coroutine was set up with */
    ARCPROF_RULE_NO_CALL,   /* not a frame: no call returns here */
};

/* Where the caller's value of a register is. */
enum arcprof_place {
    ARCPROF_UNCHANGED,
    ARCPROF_AT_CFA, /* plus the offset */
    ARCPROF_AT_FP,
    ARCPROF_IN_REGISTER, /* the offset is its number */
    ARCPROF_UNDEFINED,
    ARCPROF_ELSEWHERE,
};

struct arcprof_rule {
    int32_t cfa_offset, fp_offset, return_offset;
    uint8_t kind, cfa_register, fp_place, return_place;
};

/* Runs the FDE's programs (DWARF 5, 6.4.2) as far as `address`. */
struct arcprof_rule arcprof_rule_at(const struct arcprof_fde *fde, uintptr_t address);

#endif
