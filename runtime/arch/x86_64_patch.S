/* The hooks that stubs call on x86-64; see runtime/linux/patch/hooks.h. They change only the flags,
 * since a compiler may keep values in any register that it knows the callee to leave alone. */
#include "runtime/arch/linux_notes.S"

#if defined __x86_64__ && defined __linux__

#include "gmon/format/plan_format.h"
#include "runtime/arch/x86_64_macros.S"

/* Places in the entry hook, whose own return address lies below the function's. */
#define FUNCTIONS_RETURN_ADDRESS 8
#define SAVED_R11 (ARCPROF_SAVED_R11 + 8)
#define SAVED_RAX -16
#define SAVED_RCX -24
#define NOTE_CALLEE (ARCPROF_NOTE_CALLEE + 8)
#define NOTE_CALLER (ARCPROF_NOTE_CALLER + 8)
#define NOTE_FLAG (ARCPROF_NOTE_FLAG + 8)
#define CALLER_IN_HAND NOTE_CALLER

/* One call in this many of an arc is left to C, which may then put its caller in the cache. */
#define CALLS_BEFORE_CACHING 4096

/* Calls a C function with rax and r11 as its arguments, and leaves the result in r11. Its frame starts
 * below the three saved registers, and only rax and rcx change. */
.macro call_c function
    lea SAVED_RCX(%rsp), %rsp
    .cfi_adjust_cfa_offset -SAVED_RCX
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp register, rdi, rsi, rdx, r8, r9, r10
    push %\register
    .endr
    mov %rax, %rdi
    mov %r11, %rsi
    call_keeping_vectors \function
    mov %rdi, %r11
    lea -6 * 8(%rbp), %rsp
    .irp register, r10, r9, r8, rdx, rsi, rdi
    pop %\register
    .endr
    pop %rbp
    .cfi_def_cfa %rsp, 8 - SAVED_RCX
    .cfi_restore %rbp
    lea -SAVED_RCX(%rsp), %rsp
    .cfi_adjust_cfa_offset SAVED_RCX
.endm

    .text
    .hidden arcprof_entry_hook, arcprof_import_hook
    .globl arcprof_entry_hook, arcprof_import_hook

/* The function is in r11. */
    .type arcprof_entry_hook, @function
    .p2align 6
arcprof_entry_hook:
    .cfi_startproc
    _CET_ENDBR
    mov %rax, SAVED_RAX(%rsp)
    mov %rcx, SAVED_RCX(%rsp)
    movb $0, NOTE_FLAG(%rsp)
    mov NOTE_CALLEE(%rsp), %rcx
    mov FUNCTIONS_RETURN_ADDRESS(%rsp), %rax
    not %rcx
    cmp %rcx, %r11
    je .Lread_note
.Lhave_caller:
    cmpl $0, arcprof_gate(%rip)
    je .Lclosed
    mov %rax, CALLER_IN_HAND(%rsp)
    imul $ARCPROF_HASH_SHORT_FACTOR, %eax, %eax
    mov arcprof_entry_table@gottpoff(%rip), %rcx
    mov %fs:(%rcx), %rcx
    add %r11d, %eax
    lea (%rax, %rax, 8), %eax
    and ARCPROF_TABLE_MASK(%rcx), %eax
    add %rax, %rcx
    mov CALLER_IN_HAND(%rsp), %rax
.Lprobe:
    cmp %r11, CALLEE(%rcx)
    jne .Lnext
    cmp %rax, CALLER(%rcx)
    jne .Lnext
    testl $CALLS_BEFORE_CACHING - 1, COUNT(%rcx)
    jz .Lfrequent
.Lcount:
    incq COUNT(%rcx)
.Lreturn:
    mov SAVED_RAX(%rsp), %rax
    mov SAVED_RCX(%rsp), %rcx
    mov SAVED_R11(%rsp), %r11
    ret

.Lread_note:
    movq $0, NOTE_CALLEE(%rsp)
    mov NOTE_CALLER(%rsp), %rax
    jmp .Lhave_caller

    /* A stub knows only the return address, and so cannot cache the caller in a note. */
.Lfrequent:
    cmp %rax, FUNCTIONS_RETURN_ADDRESS(%rsp)
    jne .Lcount
    jmp .Lmiss

.Lnext:
    add $ARCPROF_SLOT_SIZE, %rcx
    cmpq $0, CALLEE - ARCPROF_SLOT_SIZE(%rcx)
    jne .Lprobe
.Lmiss:
    call_c arcprof_count_entry
    jmp .Lreturn

.Lclosed:
    cmpb $0, arcprof_gate_should_be_open(%rip)
    jne .Lmiss
    jmp .Lreturn
    .cfi_endproc
    .size arcprof_entry_hook, . - arcprof_entry_hook

/* A stub jumps here with the import's cell in r11, which this hook does not preserve. */
    .type arcprof_import_hook, @function
arcprof_import_hook:
    .cfi_startproc
    _CET_ENDBR
    mov %rax, SAVED_RAX(%rsp)
    mov %rcx, SAVED_RCX(%rsp)
    mov (%rsp), %rax
    call_c arcprof_bind_import
    mov SAVED_RAX(%rsp), %rax
    mov SAVED_RCX(%rsp), %rcx
    jmp *%r11
    .cfi_endproc
    .size arcprof_import_hook, . - arcprof_import_hook

#endif
