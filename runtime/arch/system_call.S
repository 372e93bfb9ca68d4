/* long arcprof_system_call(long number, const long arguments[6]), for each Linux machine.
 * See runtime/linux/os/system_call.h. */
#include "runtime/arch/linux_notes.S"

    /* The program's own calls of syscall() come here too, so this is not the profiler's time. */
    .section .text.arcprof_for_program, "ax", %progbits
    .p2align 4
    .globl arcprof_system_call
    .hidden arcprof_system_call
    .type arcprof_system_call, %function
#if defined __arm__
    .syntax unified
#endif
arcprof_system_call:
    .cfi_startproc
#if defined __x86_64__
    mov %rdi, %rax
    mov (%rsi), %rdi
    mov 16(%rsi), %rdx
    mov 24(%rsi), %r10
    mov 32(%rsi), %r8
    mov 40(%rsi), %r9
    mov 8(%rsi), %rsi
    syscall
    ret
#elif defined __i386__
    .irp name, ebp, edi, esi, ebx
    push %\name
    .cfi_adjust_cfa_offset 4
    .cfi_rel_offset %\name, 0
    .endr
    mov 20(%esp), %eax
    mov 24(%esp), %ebp
    mov (%ebp), %ebx
    mov 4(%ebp), %ecx
    mov 8(%ebp), %edx
    mov 12(%ebp), %esi
    mov 16(%ebp), %edi
    mov 20(%ebp), %ebp
    int $0x80
    .irp name, ebx, esi, edi, ebp
    pop %\name
    .cfi_adjust_cfa_offset -4
    .cfi_restore %\name
    .endr
    ret
#elif defined __aarch64__
    mov x8, x0
    ldp x2, x3, [x1, 16]
    ldp x4, x5, [x1, 32]
    ldp x0, x1, [x1]
    svc 0
    ret
#elif defined __arm__
    push {r4, r5, r7, lr}
    .cfi_adjust_cfa_offset 16
    .cfi_rel_offset lr, 12
    mov r7, r0
    ldm r1, {r0, r1, r2, r3, r4, r5}
    svc 0
    pop {r4, r5, r7, pc}
#elif defined __riscv
    mv a7, a0
    ld a0, (a1)
    ld a2, 16(a1)
    ld a3, 24(a1)
    ld a4, 32(a1)
    ld a5, 40(a1)
    ld a1, 8(a1)
    ecall
    ret
#endif
    .cfi_endproc
    .size arcprof_system_call, . - arcprof_system_call
