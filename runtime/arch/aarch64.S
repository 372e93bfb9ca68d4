/* The -pg hook for AArch64 (see runtime/linux/hook.h). Compilers treat it as an ordinary call.
 * GCC passes the caller in x0 and Clang 14 does not, but both have made a frame record. */
#include "runtime/arch/linux_notes.S"

#ifdef __aarch64__
#include "runtime/linux/hook.h"

    .text
    .hidden arcprof_gate, arcprof_gate_should_be_open
    .globl _mcount, mcount
    .type _mcount, %function
    .type mcount, %function
    .p2align 4
_mcount:
mcount:
    .cfi_startproc
    hint 34                             /* bti c */
    mov x1, x30                         /* the callee */
    .cfi_register x30, x1
    ldr x30, [x29, 8]
    hint 7                              /* xpaclri: strips the signature of x30 */
    mov x0, x30                         /* the caller */
    mov x30, x1
    .cfi_restore x30
    adrp x2, arcprof_gate
    ldrb w2, [x2, :lo12:arcprof_gate]
    cbz w2, .Lclosed

    adrp x2, :gottprel:arcprof_table
    ldr x2, [x2, :gottprel_lo12:arcprof_table]
    mrs x3, tpidr_el0
    ldr x2, [x3, x2]
    movz w3, ARCPROF_HASH_FACTOR & 0xffff
    movk w3, ARCPROF_HASH_FACTOR >> 16, lsl 16
    madd x4, x0, x3, x1
    mul x4, x4, x3
    ldr w3, [x2, ARCPROF_TABLE_MASK]
    add x2, x2, ARCPROF_TABLE_SLOTS
    and x4, x3, x4, lsr ARCPROF_HASH_SHIFT
.Lprobe:
    add x5, x2, x4
    ldp x6, x7, [x5, ARCPROF_SLOT_CALLER]
    cmp x6, x0
    ccmp x7, x1, 0, eq
    b.ne .Lnext
    add x5, x5, ARCPROF_SLOT_COUNT
1:  ldxr x6, [x5]                       /* a signal in between makes the store fail */
    add x6, x6, 1
    stxr w7, x6, [x5]
    cbnz w7, 1b
.Ldone:
    ret

.Lnext:
    add x4, x4, ARCPROF_SLOT_SIZE
    and x4, x4, x3
    cbnz x7, .Lprobe
    b mcount_internal

.Lclosed:
    adrp x2, arcprof_gate_should_be_open
    ldrb w2, [x2, :lo12:arcprof_gate_should_be_open]
    cbz w2, .Ldone
    b mcount_internal
    .cfi_endproc
    .size _mcount, . - _mcount
    .size mcount, . - mcount
#endif
