/* What the hooks of x86-64 share. Other assembly files include this one. */
#include "runtime/linux/hook.h"

#define CALLER (ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_CALLER)
#define CALLEE (ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_CALLEE)
#define COUNT (ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_COUNT)

#define NARROW_VECTORS 0x02 /* XSAVE's component for xmm0-15 */
#define XSAVE_HEADER 512
#define XSAVE_SIZE 1664

/* Calls a C function with its arguments in rdi and rsi, and leaves its result in rdi. It preserves the
 * vector registers that can hold arguments. The caller must restore rsp from its frame pointer.
 * XSAVE needs much stack, so it is used only if a wide register is in use. */
.macro call_keeping_vectors function
    push %rdi
    push %rsi
    call arcprof_wide_vectors_in_use
    pop %rsi
    pop %rdi
    test %al, %al
    jnz .Lwide\@

    sub $16 * 16, %rsp
    and $-16, %rsp
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps %xmm\n, 16 * \n(%rsp)
    .endr
    call \function
    mov %rax, %rdi
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps 16 * \n(%rsp), %xmm\n
    .endr
    jmp .Ldone\@

.Lwide\@:
    sub $XSAVE_SIZE, %rsp
    and $-64, %rsp
    xor %edx, %edx
    .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
    mov %rdx, XSAVE_HEADER + \offset(%rsp)
    .endr
    mov $NARROW_VECTORS | ARCPROF_WIDE_VECTORS, %eax
    xsave (%rsp)
    call \function
    mov %rax, %rdi
    xor %edx, %edx
    mov $NARROW_VECTORS | ARCPROF_WIDE_VECTORS, %eax
    xrstor (%rsp)
.Ldone\@:
.endm
