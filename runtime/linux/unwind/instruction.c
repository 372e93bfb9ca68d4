#include "runtime/linux/unwind/instruction.h"

#include "runtime/linux/unwind/machine.h"

#ifdef ARCPROF_LOOKS_AHEAD

struct arcprof_instruction arcprof_decode(struct arcprof_memory *memory, uintptr_t address)
{
    struct arcprof_reader reader = arcprof_reader_at(memory, address);
#ifdef __aarch64__
    struct arcprof_instruction instruction =
        arcprof_decode_aarch64((uint32_t)arcprof_read_uint(&reader, 4));
#else
    uint32_t code = (uint32_t)arcprof_read_uint(&reader, 2);
    if (arcprof_riscv_length(code) == 4)
        code |= (uint32_t)arcprof_read_uint(&reader, 2) << 16;
    struct arcprof_instruction instruction = arcprof_decode_riscv(code, sizeof(uintptr_t));
#endif
    if (reader.failed)
        instruction.flow = ARCPROF_STOPS;
    return instruction;
}

#endif
