/* The hooks that stubs call on AArch64; see runtime/linux/patch/hooks.h. The first two take their
 * argument in x16, and a frame in which the stub has saved x16, x30 and x17. They restore x17 from
 * it, and change no other register and no flag. */
#include "runtime/arch/linux_notes.S"

#ifdef __aarch64__

#include "gmon/format/plan_format.h"
#include "runtime/linux/hook.h"

#define SAVED_X16 0
#define SAVED_X30 8
#define SAVED_X17 16
#define SPARE 24 /* a word of the stub's frame that a hook may use */

#define WHOLE_FRAME (22 * 8 + 32 * 16)

    .text
    .hidden arcprof_gate, arcprof_gate_should_be_open
    .hidden arcprof_site_hook, arcprof_entry_hook, arcprof_import_hook
    .globl arcprof_site_hook, arcprof_entry_hook, arcprof_import_hook

/* Loads a thread-local pointer. */
.macro load_own result, scratch, name
    adrp \result, :gottprel:\name
    ldr \result, [\result, :gottprel_lo12:\name]
    mrs \scratch, tpidr_el0
    ldr \result, [\scratch, \result]
.endm

/* A signal between the load and the store makes the store fail. */
.macro increment address, value, failed
1:  ldxr \value, [\address]
    add \value, \value, 1
    stxr \failed, \value, [\address]
    cbnz \failed, 1b
.endm

.macro pairs operation
    \operation x0, x1, [sp, 16]
    \operation x2, x3, [sp, 32]
    \operation x4, x5, [sp, 48]
    \operation x6, x7, [sp, 64]
    \operation x8, x9, [sp, 80]
    \operation x10, x11, [sp, 96]
    \operation x12, x13, [sp, 112]
    \operation x14, x15, [sp, 128]
    \operation x18, x19, [sp, 144]
.endm

.macro vectors operation
    add x30, sp, 22 * 8
    \operation {v0.16b - v3.16b}, [x30], 64
    \operation {v4.16b - v7.16b}, [x30], 64
    \operation {v8.16b - v11.16b}, [x30], 64
    \operation {v12.16b - v15.16b}, [x30], 64
    \operation {v16.16b - v19.16b}, [x30], 64
    \operation {v20.16b - v23.16b}, [x30], 64
    \operation {v24.16b - v27.16b}, [x30], 64
    \operation {v28.16b - v31.16b}, [x30], 64
.endm

/* Calls a C function with x17 and x16 as its arguments, and leaves the result in x17. */
.macro call_c function
    sub sp, sp, WHOLE_FRAME
    .cfi_adjust_cfa_offset WHOLE_FRAME
    stp x16, x30, [sp]
    .cfi_rel_offset x30, 8
    pairs stp
    vectors st1
    mrs x19, nzcv
    mov x0, x17
    mov x1, x16
    bl \function
    mov x17, x0
    msr nzcv, x19
    vectors ld1
    pairs ldp
    ldp x16, x30, [sp]
    .cfi_restore x30
    add sp, sp, WHOLE_FRAME
    .cfi_adjust_cfa_offset -WHOLE_FRAME
.endm

/* The number of the counter is in x16. */
    .type arcprof_site_hook, %function
arcprof_site_hook:
    .cfi_startproc
    hint 34                             /* bti c */
    str x15, [sp, SPARE]
    load_own x17, x15, arcprof_thread_counters
    cbz x17, .Ljoin
.Lcount:
    add x16, x17, x16, lsl 3
    increment x16, x17, w15
.Lcounted:
    ldp x17, x15, [sp, SAVED_X17]
    ret

    /* A new thread has come in through a function whose entry is not counted. */
.Ljoin:
    mov x15, x16
    mov x16, 0
    call_c arcprof_count_entry
    mov x16, x15
    load_own x17, x15, arcprof_thread_counters
    cbnz x17, .Lcount
    b .Lcounted
    .cfi_endproc
    .size arcprof_site_hook, . - arcprof_site_hook

/* The function is in x16. */
    .type arcprof_entry_hook, %function
arcprof_entry_hook:
    .cfi_startproc
    hint 34
    stp x12, x13, [sp, -32]!
    .cfi_adjust_cfa_offset 32
    stp x14, x15, [sp, 16]
    mov x12, x30
    .cfi_register x30, x12
    ldr x30, [sp, 32 + SAVED_X30]
    hint 7                              /* xpaclri: strips the signature of x30 */
    mov x17, x30                        /* the caller */
    mov x30, x12
    .cfi_restore x30

    ldr x12, [sp, 32 + SAVED_X16]
    ldr x13, [sp, 32 + SAVED_X17]
    eor x12, x12, x16
    mov x14, ARCPROF_NOTE_TAG
    eor x14, x14, x13, lsr 48
    orr x12, x12, x14
    cbnz x12, .Lhave_caller
    and x17, x13, (1 << 48) - 1
    str xzr, [sp, 32 + SAVED_X17]
.Lhave_caller:
    adrp x12, arcprof_gate
    ldrb w12, [x12, :lo12:arcprof_gate]
    cbz w12, .Lclosed

    load_own x12, x13, arcprof_entry_table
    movz w13, ARCPROF_HASH_FACTOR & 0xffff
    movk w13, ARCPROF_HASH_FACTOR >> 16, lsl 16
    madd x14, x17, x13, x16
    mul x14, x14, x13
    ldr w13, [x12, ARCPROF_TABLE_MASK]
    and x14, x13, x14, lsr ARCPROF_HASH_SHIFT
    add x12, x12, x14
.Lprobe:
    ldp x13, x14, [x12, ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_CALLER]
    add x12, x12, ARCPROF_SLOT_SIZE
    cbz x14, .Lmiss
    eor x13, x13, x17
    eor x14, x14, x16
    orr x13, x13, x14
    cbnz x13, .Lprobe
    add x12, x12, ARCPROF_TABLE_SLOTS + ARCPROF_SLOT_COUNT - ARCPROF_SLOT_SIZE
    increment x12, x13, w14
.Lreturn:
    ldp x14, x15, [sp, 16]
    ldp x12, x13, [sp], 32
    .cfi_adjust_cfa_offset -32
    ldr x17, [sp, SAVED_X17]
    ret

    .cfi_adjust_cfa_offset 32
.Lclosed:
    adrp x12, arcprof_gate_should_be_open
    ldrb w12, [x12, :lo12:arcprof_gate_should_be_open]
    cbz w12, .Lreturn
.Lmiss:
    call_c arcprof_count_entry
    b .Lreturn
    .cfi_endproc
    .size arcprof_entry_hook, . - arcprof_entry_hook

/* A stub jumps here with the import's cell in x16, and no frame. The destination may be an entry
 * of the PLT, which has no BTI instruction since only direct branches lead to it. So the hook
 * leaves by RET, the one indirect branch that may land anywhere. */
    .type arcprof_import_hook, %function
arcprof_import_hook:
    .cfi_startproc
    hint 34
    mov x17, x30
    call_c arcprof_bind_import
    ret x17
    .cfi_endproc
    .size arcprof_import_hook, . - arcprof_import_hook

#endif
