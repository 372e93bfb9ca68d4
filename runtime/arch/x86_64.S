/* The -pg hooks of x86-64 Linux; runtime/linux/hook.h has the contract.
 * GCC calls them with the function's arguments live, so only r11 and the flags may change. */
#if defined __x86_64__ && defined __linux__

#include "runtime/linux/hook.h"

#include <cet.h>

#define CALLER (ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_CALLER)
#define CALLEE (ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_CALLEE)
#define COUNT (ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_COUNT)

/* Two words of the red zone. */
#define SAVED_RAX -8(%rsp)
#define SAVED_RCX -16(%rsp)

/* The XSAVE components that hold arguments (xmm, ymm and zmm 0-15), and where the last one ends. */
#define VECTOR_COMPONENTS 0x46
#define VECTOR_AREA_SIZE 1664
#define XSAVE_HEADER 512

/* Counts an arc that sits in its first slot. The callee is our return address. */
.macro hook name, caller
    .globl \name
    .type \name, @function
    .p2align 6
\name:
    .cfi_startproc
    _CET_ENDBR
    cmpb $0, arcprof_gate(%rip)
    je 1f
    mov %rax, SAVED_RAX
    mov arcprof_table@gottpoff(%rip), %rax
    imul $ARCPROF_HASH_FACTOR, \caller, %r11
    mov %fs:(%rax), %rax
    add (%rsp), %r11
    imul $ARCPROF_HASH_FACTOR, %r11, %r11
    shr $ARCPROF_HASH_SHIFT, %r11
    and ARCPROF_TABLE_MASK(%rax), %r11d
    add %rax, %r11
    mov \caller, %rax
    cmp %rax, CALLER(%r11)
    jne 2f
    mov (%rsp), %rax
    cmp %rax, CALLEE(%r11)
    jne 2f
    incq COUNT(%r11)
    mov SAVED_RAX, %rax
1:  ret
2:  mov \caller, %rax
    jmp arcprof_probe
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
    hook mcount, 8(%rbp)
    hook __fentry__, 8(%rsp)
    .globl _mcount
    .set _mcount, mcount

/* Tries the slots after the one at r11, up to an empty one or the end. The caller is in rax. */
    .type arcprof_probe, @function
    .p2align 4
arcprof_probe:
    .cfi_startproc
    mov %rcx, SAVED_RCX
1:  cmpq $0, CALLEE(%r11)
    je arcprof_miss
    add $ARCPROF_SLOT_SIZE, %r11
    cmp %rax, CALLER(%r11)
    jne 1b
    mov (%rsp), %rcx
    cmp %rcx, CALLEE(%r11)
    jne 1b
    incq COUNT(%r11)
    mov SAVED_RCX, %rcx
    mov SAVED_RAX, %rax
    ret
    .cfi_endproc
    .size arcprof_probe, . - arcprof_probe

/* Saves every argument register around mcount_internal(). */
    .type arcprof_miss, @function
arcprof_miss:
    .cfi_startproc
    lea -16(%rsp), %rsp /* over the saved rax and rcx */
    .cfi_adjust_cfa_offset 16
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    push %rdi
    push %rsi
    push %rdx
    push %r8
    push %r9
    push %r10
    mov %rax, %rdi
    mov 24(%rbp), %rsi
    sub $VECTOR_AREA_SIZE, %rsp
    and $-64, %rsp

    cmpb $0, arcprof_gate + ARCPROF_GATE_HAS_XSAVE(%rip)
    je 1f
    xor %edx, %edx
    .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
    mov %rdx, XSAVE_HEADER + \offset(%rsp)
    .endr
    mov $VECTOR_COMPONENTS, %eax
    xsave (%rsp)
    call *mcount_internal@GOTPCREL(%rip)
    xor %edx, %edx
    mov $VECTOR_COMPONENTS, %eax
    xrstor (%rsp)
    jmp 2f
1:  fxsave (%rsp)
    call *mcount_internal@GOTPCREL(%rip)
    fxrstor (%rsp)

2:  lea -48(%rbp), %rsp
    pop %r10
    pop %r9
    pop %r8
    pop %rdx
    pop %rsi
    pop %rdi
    pop %rbp
    .cfi_def_cfa %rsp, 24
    .cfi_restore %rbp
    pop %rcx
    .cfi_adjust_cfa_offset -8
    pop %rax
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_endproc
    .size arcprof_miss, . - arcprof_miss

#endif

#ifdef __linux__
    .section .note.GNU-stack, "", %progbits
#endif
