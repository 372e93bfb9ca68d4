/* The -pg hooks of x86-64 Linux; runtime/linux/hook.h has the contract.
 * GCC calls them with the function's arguments live, so only r11 and the flags may change. */
#include "runtime/arch/linux_notes.S"

#if defined __x86_64__ && defined __linux__

#include "runtime/arch/x86_64_macros.S"

#define POP_R10 0x5a41

/* Counts an arc that sits in its first slot, in one cache line of code. The callee is our return
 * address; `caller` is where that is once rax has been pushed. */
.macro hook name, caller
    .globl \name
    .type \name, @function
    .p2align 6
\name:
    .cfi_startproc
    _CET_ENDBR
    push %rax
    .cfi_adjust_cfa_offset 8
    mov arcprof_gate(%rip), %rax
    test %eax, %eax
    jz 4f
    mov %fs:(%rax), %r11
    imul $ARCPROF_HASH_SHORT_FACTOR, \caller, %eax
    add 8(%rsp), %eax
    lea (%rax, %rax, 8), %eax
    and ARCPROF_TABLE_MASK(%r11), %eax
    add %rax, %r11
    mov \caller, %rax
    cmp %rax, CALLER(%r11)
    jne 1f
    mov 8(%rsp), %rax
    cmp %rax, CALLEE(%r11)
    jne 1f
    incq COUNT(%r11)
2:  pop %rax
    .cfi_adjust_cfa_offset -8
    ret

    /* Tries the following slots, up to an empty one. */
    .cfi_adjust_cfa_offset 8
1:  mov \caller, %rax
3:  cmpq $0, CALLEE(%r11)
    je arcprof_miss
    add $ARCPROF_SLOT_SIZE, %r11
    cmp %rax, CALLER(%r11)
    jne 3b
    mov 8(%rsp), %rax
    cmp %rax, CALLEE(%r11)
    jne 1b
    incq COUNT(%r11)
    pop %rax
    .cfi_adjust_cfa_offset -8
    ret

    .cfi_adjust_cfa_offset 8
4:  cmpb $0, arcprof_gate_should_be_open(%rip)
    je 2b
    mov \caller, %rax
    jmp arcprof_miss
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
    hook mcount, 8(%rbp)
    hook __fentry__, 16(%rsp)
    .globl _mcount
    .set _mcount, mcount

/* Saves every argument register around mcount_internal(). The caller is in rax, whose own value is
 * on the stack. */
    .type arcprof_miss, @function
arcprof_miss:
    .cfi_startproc
    .cfi_adjust_cfa_offset 8
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp register, rdi, rsi, rdx, rcx, r8, r9, r10
    push %\register
    .endr
    mov %rax, %rdi
    mov 16(%rbp), %rsi

    /* A nested function pushes r10 around __fentry__, and so its caller is one word further up. */
    cmp %r10, %rdi
    jne 1f
    cmpw $POP_R10, (%rsi)
    cmove 32(%rbp), %rdi
1:
    call_keeping_vectors *mcount_internal@GOTPCREL(%rip)

    lea -7 * 8(%rbp), %rsp
    .irp register, r10, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .endr
    pop %rbp
    .cfi_def_cfa %rsp, 16
    .cfi_restore %rbp
    pop %rax
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_endproc
    .size arcprof_miss, . - arcprof_miss

#endif
