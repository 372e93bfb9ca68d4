/* Decodes as much of an AArch64 or RISC-V instruction as it takes to follow a function's frame.
 * Registers have DWARF's numbers. */
#ifndef RUNTIME_LINUX_UNWIND_INSTRUCTION_H
#define RUNTIME_LINUX_UNWIND_INSTRUCTION_H

#include "runtime/linux/unwind/memory.h"

enum { ARCPROF_NO_REGISTER = 255 };

enum arcprof_flow {
    ARCPROF_GOES_ON, /* conditional branches are included */
    ARCPROF_JUMPS,   /* by `addend` bytes */
    ARCPROF_JUMPS_INDIRECTLY,
    ARCPROF_CALLS,
    ARCPROF_RETURNS,
    ARCPROF_STOPS, /* a trap, unreadable memory, or a jump that follows no convention */
};

struct arcprof_instruction {
    unsigned length;
    enum arcprof_flow flow;
    /* It sets `destination` to `source` plus `addend`, or with no source to an unknown value. Every
     * change of SP is reported, but a change of another register may not be. */
    unsigned destination, source;
    int32_t addend;
    /* Before that, it loads or stores up to two whole registers at SP plus `stack_offset`. */
    unsigned transferred[2];
    int32_t stack_offset;
    bool is_load;
};

struct arcprof_instruction arcprof_decode(struct arcprof_memory *memory, uintptr_t address);

#endif
