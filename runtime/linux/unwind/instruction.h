/* Reads and decodes an instruction of this machine, where that is AArch64 or RISC-V. */
#ifndef RUNTIME_LINUX_UNWIND_INSTRUCTION_H
#define RUNTIME_LINUX_UNWIND_INSTRUCTION_H

#include "runtime/linux/unwind/decoder.h"
#include "runtime/linux/unwind/memory.h"

struct arcprof_instruction arcprof_decode(struct arcprof_memory *memory, uintptr_t address);

#endif
