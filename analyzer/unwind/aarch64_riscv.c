/* The effects of AArch64 and RISC-V instructions, for which the Linux runtime has decoders. */
#include "analyzer/unwind/effect.h"

static struct effect effect_of(const struct machine *machine,
                               struct arcprof_instruction instruction, uint64_t address)
{
    static const enum flow flows[] = {
        [ARCPROF_GOES_ON] = FLOW_NEXT,
        [ARCPROF_BRANCHES] = FLOW_BRANCH,
        [ARCPROF_JUMPS] = FLOW_JUMP,
        [ARCPROF_JUMPS_INDIRECTLY] = FLOW_INDIRECT,
        [ARCPROF_CALLS] = FLOW_CALL,
        [ARCPROF_CALLS_MILLICODE] = FLOW_NEXT,
        [ARCPROF_RETURNS] = FLOW_RETURN,
        [ARCPROF_RETURNS_INDIRECTLY] = FLOW_INDIRECT,
        [ARCPROF_RETURNS_FROM_TRAP] = FLOW_TRAP_RETURN,
        [ARCPROF_STOPS] = FLOW_NEXT, /* A debugger may go on from a breakpoint. */
    };
    struct effect effect = {.size = instruction.length};
    effect_go_to(&effect, flows[instruction.flow], address, instruction.distance);
    if (instruction.destination == machine->sp && instruction.source == machine->sp)
        effect.sp_change = instruction.addend;
    else
        effect.loses_sp =
            instruction.destination == machine->sp || instruction.flow == ARCPROF_CALLS_MILLICODE;
    for (unsigned i = 0; i < 2; i++)
        effect_transfer(&effect, machine, instruction.is_load, instruction.transferred[i],
                        instruction.stack_offset + (int32_t)(i * machine->word_size));
    return effect;
}

struct effect effect_of_aarch64(const struct machine *machine, uint32_t word, uint64_t address)
{
    return effect_of(machine, arcprof_decode_aarch64(word), address);
}

struct effect effect_of_riscv(const struct machine *machine, uint32_t word, uint64_t address)
{
    return effect_of(machine, arcprof_decode_riscv(word, machine->word_size), address);
}
