/* What the stack walker has to know about each instruction set. Columns are DWARF's numbers for
 * registers. */
#ifndef RUNTIME_LINUX_UNWIND_MACHINE_H
#define RUNTIME_LINUX_UNWIND_MACHINE_H

#include "runtime/linux/unwind/memory.h"

/* ARCPROF_FRAME_RECORD is where, from the frame pointer, the caller's frame pointer is saved, with
 * the return address in the next word. ARCPROF_LINK_COLUMN is where a call leaves that address.
 * ARCPROF_LOOKS_AHEAD is defined where lookahead.h is in use. */
#if defined __x86_64__
enum { ARCPROF_FP_COLUMN = 6, ARCPROF_SP_COLUMN = 7, ARCPROF_PC_COLUMN = 16 };
#define ARCPROF_FRAME_RECORD 0
#elif defined __i386__
enum { ARCPROF_FP_COLUMN = 5, ARCPROF_SP_COLUMN = 4, ARCPROF_PC_COLUMN = 8 };
#define ARCPROF_FRAME_RECORD 0
#elif defined __aarch64__
enum { ARCPROF_FP_COLUMN = 29, ARCPROF_SP_COLUMN = 31, ARCPROF_PC_COLUMN = 32 };
#define ARCPROF_FRAME_RECORD 0
#define ARCPROF_LINK_COLUMN 30
#define ARCPROF_LOOKS_AHEAD
#elif defined __riscv && __riscv_xlen == 64
enum { ARCPROF_FP_COLUMN = 8, ARCPROF_SP_COLUMN = 2, ARCPROF_PC_COLUMN = 0 };
#define ARCPROF_FRAME_RECORD (-16)
#define ARCPROF_LINK_COLUMN 1
#define ARCPROF_LOOKS_AHEAD
#elif defined __arm__
enum { ARCPROF_FP_COLUMN = 11, ARCPROF_SP_COLUMN = 13, ARCPROF_PC_COLUMN = 15 };
#define ARCPROF_FRAME_RECORD 0
#define ARCPROF_LINK_COLUMN 14
#else
/* The analyzer is built for any processor. On the others it refuses to record, so these values are
 * never used. */
#define ARCPROF_UNKNOWN_MACHINE
enum { ARCPROF_FP_COLUMN, ARCPROF_SP_COLUMN, ARCPROF_PC_COLUMN };
#define ARCPROF_FRAME_RECORD 0
#endif

/* Finds a general register's offset in an mcontext_t. Returns false for any other register. */
bool arcprof_register_offset(unsigned column, size_t *offset);

/* Reads a register that is the same in every frame: the length of AArch64's scalable vectors. For
 * any other it stores 0 and returns false. */
bool arcprof_read_constant_register(unsigned column, uintptr_t *value);

/* True if a call instruction ends at `address`. */
bool arcprof_follows_call(struct arcprof_memory *memory, uintptr_t address);

/* Returns the target of the direct call that ends at `address`, if that function starts by saving
 * FP, and otherwise 0. */
uintptr_t arcprof_framed_callee(struct arcprof_memory *memory, uintptr_t address);

/* True if `address` is the code that a signal handler returns to. If so, `context_offset` is where
 * the interrupted mcontext_t lies, from SP. Not every system has rules for this code. */
bool arcprof_is_signal_return(struct arcprof_memory *memory, uintptr_t address,
                              int32_t *context_offset);

/* Returns a saved return address without its AArch64 signature. */
static inline uintptr_t arcprof_strip_signature(uintptr_t address)
{
#ifdef __aarch64__
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link)); /* xpaclri, which older cores skip */
    return link;
#else
    return address;
#endif
}

#endif
