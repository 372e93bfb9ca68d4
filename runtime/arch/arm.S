/* The -pg hooks for 32-bit ARM and Thumb callers (see runtime/linux/hook.h). */
#include "runtime/arch/linux_notes.S"

#ifdef __arm__
#include "runtime/linux/hook.h"

#if defined __ARM_FEATURE_LDREX && (__ARM_FEATURE_LDREX & 8)
#define HAS_FAST_PATH /* a 64-bit increment that a signal cannot split */
#endif

    .syntax unified
    .arm
    .text
    .hidden arcprof_gate, arcprof_gate_should_be_open
    .p2align 2

/* Clang without -meabi gnu makes an ordinary call, after a frame record that r7 points to in Thumb
 * code and r11 in ARM code. */
    .globl mcount
    .type mcount, %function
mcount:
    tst lr, #1
    ldrne r0, [r7, #4]
    ldreq r0, [r11, #4]
    push {r0}
    .size mcount, . - mcount
    /* falls through */

/* The function has pushed its return address, which goes back into lr. Only ip is free. */
    .globl __gnu_mcount_nc
    .type __gnu_mcount_nc, %function
__gnu_mcount_nc:
    push {r0-r6, lr}
    ldr r0, [sp, #32]
    bic r0, r0, #1                      /* the caller */
    bic r1, lr, #1                      /* the callee */
    ldr r2, .Lgate
.Lgate_base:
    ldrb r2, [pc, r2]
    cmp r2, #0
    beq .Lclosed

#ifdef HAS_FAST_PATH
    ldr r2, .Ltable
.Ltable_base:
    ldr r2, [pc, r2]
    mrc p15, 0, r3, c13, c0, 3          /* the thread pointer */
    ldr r2, [r3, r2]
    ldr r3, .Lfactor
    mla r6, r0, r3, r1
    mul r6, r3, r6
    ldr r3, [r2, #ARCPROF_TABLE_MASK]
    add r2, r2, #ARCPROF_TABLE_SLOTS
    and r6, r3, r6, lsr #ARCPROF_HASH_SHIFT
.Lprobe:
    add ip, r2, r6
    ldm ip!, {r4, r5}                   /* leaves ip at the count */
    cmp r4, r0
    cmpeq r5, r1
    beq .Lcount
    add r6, r6, #ARCPROF_SLOT_SIZE
    and r6, r6, r3
    cmp r5, #0
    bne .Lprobe
#endif

.Lmiss:
    mov r4, sp
    bic sp, sp, #7
#ifdef __ARM_PCS_VFP
    vpush {d0-d7}
#endif
    bl mcount_internal
#ifdef __ARM_PCS_VFP
    vpop {d0-d7}
#endif
    mov sp, r4

#ifdef HAS_FAST_PATH
    b .Ldone
.Lcount:
    ldrexd r4, r5, [ip]
    adds r4, r4, #1
    adc r5, r5, #0
    strexd r0, r4, r5, [ip]
    cmp r0, #0
    bne .Lcount
#endif
.Ldone:
    pop {r0-r6, ip, lr}
    bx ip

.Lclosed:
    ldr r2, .Lshould_be_open
.Lshould_be_open_base:
    ldrb r2, [pc, r2]
    cmp r2, #0
    beq .Ldone
    b .Lmiss

.Lshould_be_open:
    .word arcprof_gate_should_be_open - (.Lshould_be_open_base + 8)
.Lgate:
    .word arcprof_gate - (.Lgate_base + 8)
#ifdef HAS_FAST_PATH
.Ltable:
    .word arcprof_table(gottpoff) + (. - (.Ltable_base + 8))
.Lfactor:
    .word ARCPROF_HASH_FACTOR
#endif
    .size __gnu_mcount_nc, . - __gnu_mcount_nc
#endif
