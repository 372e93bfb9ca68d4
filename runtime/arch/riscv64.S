/* The -pg hook for RISC-V 64 (see runtime/linux/hook.h). Compilers treat it as an ordinary call.
 * runtime/linux/unwind/riscv_caller.h says how it serves their two conventions. */
#include "runtime/arch/linux_notes.S"

#if defined __riscv && __riscv_xlen == 64
#include "runtime/linux/hook.h"
#include "runtime/linux/unwind/riscv_caller.h"

    .text
    .hidden arcprof_gate, arcprof_gate_should_be_open, arcprof_framed_callees
    .globl _mcount
    .type _mcount, @function
    .p2align 2
_mcount:
    .cfi_startproc
    lbu t0, arcprof_gate
    beqz t0, .Lclosed

    lla t0, arcprof_framed_callees
    li t1, (ARCPROF_FRAMED_CALLEES - 1) * 8
    and t1, t1, ra
    add t0, t0, t1
    ld t0, (t0)
    bne t0, ra, .Lhave_caller
    sub t0, s0, sp
    srli t0, t0, ARCPROF_FRAME_SIZE_BITS
    bnez t0, .Lhave_caller
    ld a0, -8(s0)

.Lhave_caller:
    la.tls.ie t0, arcprof_table
    add t0, t0, tp
    ld t0, (t0)
    li t1, ARCPROF_HASH_FACTOR
    mul t2, a0, t1
    add t2, t2, ra
    mul t2, t2, t1
    srli t2, t2, ARCPROF_HASH_SHIFT
    lwu t1, ARCPROF_TABLE_MASK(t0)
.Lprobe:
    and t2, t2, t1
    add t3, t0, t2
    ld t4, ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_CALLEE(t3)
    ld t5, ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_CALLER(t3)
    bne t4, ra, .Lnext
    bne t5, a0, .Lnext
    addi t3, t3, ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_COUNT
    li t4, 1
    amoadd.d zero, t4, (t3)
.Ldone:
    ret

.Lclosed:
    lbu t0, arcprof_gate_should_be_open
    beqz t0, .Ldone
    j .Lmiss

.Lnext:
    addi t2, t2, ARCPROF_SLOT_SIZE
    bnez t4, .Lprobe
.Lmiss:
    mv a1, ra
    mv a2, s0
    mv a3, sp
    tail arcprof_count_new_call
    .cfi_endproc
    .size _mcount, . - _mcount
#endif
