/* The -pg hooks for i386 (see runtime/linux/hook.h). Any register may hold an argument, and the
 * stack is aligned to 4 bytes only. */
#include "runtime/arch/linux_notes.S"

#ifdef __i386__
#include "runtime/linux/hook.h"

#define NARROW_VECTORS 0x03 /* XSAVE's components for MMX and SSE */
#define XSAVE_SIZE 1664
#define FXSAVE_SIZE 512

/* Leaves an aligned area at 16(%esp), above the two arguments of mcount_internal(). */
.macro make_room size
    sub $\size, %esp
    and $-64, %esp
    sub $8, %esp
    push -4(%ebp)
    push -8(%ebp)
.endm

.macro save register
    push \register
    .cfi_adjust_cfa_offset 4
    .cfi_rel_offset \register, 0
.endm

.macro restore register
    pop \register
    .cfi_adjust_cfa_offset -4
    .cfi_restore \register
.endm

    .text
    .hidden arcprof_gate, arcprof_gate_should_be_open, arcprof_wide_vectors_in_use
    .p2align 4

    .globl __fentry__
    .type __fentry__, @function
__fentry__:
    .cfi_startproc
    _CET_ENDBR
    save %eax
    mov 8(%esp), %eax
    jmp .Lhave_caller
    .cfi_endproc
    .size __fentry__, . - __fentry__

    .globl mcount, _mcount
    .type mcount, @function
    .type _mcount, @function
mcount:
_mcount:
    .cfi_startproc
    _CET_ENDBR
    save %eax
    mov 4(%ebp), %eax
.Lhave_caller:
    save %ecx
    save %edx
    save %ebx
    call .Lreturn_address
    add $_GLOBAL_OFFSET_TABLE_, %ebx
    mov 16(%esp), %edx                  /* the callee */
    cmpb $0, arcprof_gate@GOTOFF(%ebx)
    je .Lclosed

    mov arcprof_table@gotntpoff(%ebx), %ebx
    mov %gs:(%ebx), %ebx
    imul $ARCPROF_HASH_FACTOR, %eax, %ecx
    add %edx, %ecx
    imul $ARCPROF_HASH_FACTOR, %ecx, %ecx
    shr $ARCPROF_HASH_SHIFT, %ecx
.Lprobe:
    and ARCPROF_TABLE_MASK(%ebx), %ecx
    cmp %edx, ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_CALLEE(%ebx, %ecx)
    jne .Lnext
    cmp %eax, ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_CALLER(%ebx, %ecx)
    jne .Lnext
    /* A handler that runs between these two adds its own carry, and gives ours back. */
    addl $1, ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_COUNT(%ebx, %ecx)
    adcl $0, ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_COUNT + 4(%ebx, %ecx)
.Ldone:
    .cfi_remember_state
    restore %ebx
    restore %edx
    restore %ecx
    restore %eax
    ret
    .cfi_restore_state

.Lclosed:
    cmpb $0, arcprof_gate_should_be_open@GOTOFF(%ebx)
    je .Ldone
    jmp .Lmiss

.Lnext:
    add $ARCPROF_SLOT_SIZE, %ecx
    cmpl $0, ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_CALLEE - ARCPROF_SLOT_SIZE(%ebx, %ecx)
    jne .Lprobe

.Lmiss:
    save %ebp
    mov %esp, %ebp
    .cfi_def_cfa_register %ebp
    push %edx
    push %eax
    call .Lreturn_address
    add $_GLOBAL_OFFSET_TABLE_, %ebx
    /* XSAVE needs much stack, so it is used only if a wide register may be in use. */
    call arcprof_wide_vectors_in_use
    test %al, %al
    jnz .Lwide

    make_room FXSAVE_SIZE
    fxsave 16(%esp)
    call mcount_internal@PLT
    fxrstor 16(%esp)
    jmp .Lcounted

.Lwide:
    make_room XSAVE_SIZE
    mov $16, %ecx                       /* XRSTOR checks the parts of the header that XSAVE skips */
1:  movl $0, 16 + FXSAVE_SIZE - 4(%esp, %ecx, 4)
    loop 1b
    mov $NARROW_VECTORS | ARCPROF_WIDE_VECTORS, %eax
    xor %edx, %edx
    xsave 16(%esp)
    call mcount_internal@PLT
    mov $NARROW_VECTORS | ARCPROF_WIDE_VECTORS, %eax
    xor %edx, %edx
    xrstor 16(%esp)
.Lcounted:
    leave
    .cfi_def_cfa %esp, 20
    .cfi_restore %ebp
    jmp .Ldone
    .cfi_endproc

.Lreturn_address:
    .cfi_startproc
    mov (%esp), %ebx
    ret
    .cfi_endproc
    .size mcount, . - mcount
    .size _mcount, . - _mcount
#endif
