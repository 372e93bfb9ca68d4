/* Decodes as much of an AArch64 or RISC-V instruction as it takes to follow a function's frame.
 * Registers have DWARF's numbers. The runtime has the decoder for its own machine. The analyzer has
 * both, since it also makes the unwind tables of firmware with them. */
#ifndef RUNTIME_LINUX_UNWIND_DECODER_H
#define RUNTIME_LINUX_UNWIND_DECODER_H

#include <stdbool.h>
#include <stdint.h>

enum { ARCPROF_NO_REGISTER = 255 };

enum arcprof_flow {
    ARCPROF_GOES_ON,
    ARCPROF_BRANCHES, /* by `distance` bytes, or goes on */
    ARCPROF_JUMPS,    /* by `distance` bytes */
    ARCPROF_JUMPS_INDIRECTLY,
    ARCPROF_CALLS,
    ARCPROF_CALLS_MILLICODE,    /* RISC-V's, which links through t0 and may build a frame */
    ARCPROF_RETURNS,            /* to the address in the link register */
    ARCPROF_RETURNS_INDIRECTLY, /* to the address in another register */
    ARCPROF_RETURNS_FROM_TRAP,
    ARCPROF_STOPS, /* a trap, or unreadable memory */
};

struct arcprof_instruction {
    unsigned length;
    enum arcprof_flow flow;
    int32_t distance;
    /* It sets `destination` to `source` plus `addend`, or with no source to an unknown value. Every
     * change of SP is reported, but a change of another register may not be. */
    unsigned destination, source;
    int32_t addend;
    /* Before that, it loads or stores up to two whole registers at SP plus `stack_offset`. */
    unsigned transferred[2];
    int32_t stack_offset;
    bool is_load;
};

/* `code` holds the bytes of the instruction, the first of them lowest. */
struct arcprof_instruction arcprof_decode_aarch64(uint32_t code);
/* Of a compressed instruction, the upper half of `code` is ignored. */
struct arcprof_instruction arcprof_decode_riscv(uint32_t code, unsigned word_size);

static inline unsigned arcprof_riscv_length(uint32_t code)
{
    return (code & 3) == 3 ? 4 : 2;
}

/* What follows is for decoders. */

/* The `count` bits of `word` from bit `low` up. */
static inline uint32_t bits_of(uint32_t word, unsigned low, unsigned count)
{
    return word >> low & ((1U << count) - 1);
}

/* Reads the low `width` bits of `value` as a signed number. */
static inline int32_t signed_bits(uint32_t value, unsigned width)
{
    int32_t sign = (int32_t)(1U << (width - 1));
    return ((int32_t)bits_of(value, 0, width) ^ sign) - sign;
}

static inline struct arcprof_instruction instruction_without_effect(unsigned length)
{
    return (struct arcprof_instruction){.length = length,
                                        .destination = ARCPROF_NO_REGISTER,
                                        .source = ARCPROF_NO_REGISTER,
                                        .transferred = {ARCPROF_NO_REGISTER, ARCPROF_NO_REGISTER}};
}

static inline void set_sum(struct arcprof_instruction *out, unsigned destination, unsigned source,
                           int32_t addend)
{
    out->destination = destination;
    out->source = source;
    out->addend = addend;
}

static inline void set_transfer(struct arcprof_instruction *out, bool is_load, unsigned column,
                                int32_t stack_offset)
{
    out->is_load = is_load;
    out->transferred[0] = column;
    out->stack_offset = stack_offset;
}

static inline void set_flow(struct arcprof_instruction *out, enum arcprof_flow flow,
                            int32_t distance)
{
    out->flow = flow;
    out->distance = distance;
}

#endif
