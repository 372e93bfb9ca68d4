#include "runtime/linux/unwind/instruction.h"

#include "runtime/linux/unwind/machine.h"

#ifdef ARCPROF_LOOKS_AHEAD

enum { SP = ARCPROF_SP_COLUMN, NONE = ARCPROF_NO_REGISTER };

static uint32_t bits(uint32_t code, unsigned low, unsigned count)
{
    return code >> low & ((1U << count) - 1);
}

static int32_t sign_extend(uint32_t value, unsigned width)
{
    uint32_t sign = 1U << (width - 1);
    return (int32_t)((value ^ sign) - sign);
}

static void set_sum(struct arcprof_instruction *out, unsigned destination, unsigned source,
                    int32_t addend)
{
    out->destination = destination;
    out->source = source;
    out->addend = addend;
}

static void set_transfer(struct arcprof_instruction *out, bool is_load, unsigned column,
                         int32_t stack_offset)
{
    out->is_load = is_load;
    out->transferred[0] = column;
    out->stack_offset = stack_offset;
}

static void set_jump(struct arcprof_instruction *out, int32_t distance)
{
    out->flow = ARCPROF_JUMPS;
    out->addend = distance;
}

#ifdef __aarch64__

/* The encodings are those of the Arm Architecture Reference Manual, chapter C4. */

enum indexing { POST_INDEX = 1, PRE_INDEX = 3 };

static void decode_pair(uint32_t code, struct arcprof_instruction *out)
{
    bool is_vector = bits(code, 26, 1);
    uint32_t size = bits(code, 30, 2), indexing = bits(code, 23, 2);
    int32_t offset = sign_extend(bits(code, 15, 7), 7) * (4 << (is_vector ? size : size / 2));
    if (indexing == POST_INDEX || indexing == PRE_INDEX) /* size 1 also stores memory tags */
        set_sum(out, SP, !is_vector && size == 1 ? NONE : SP, offset);
    if (!is_vector && size == 2) {
        set_transfer(out, bits(code, 22, 1), bits(code, 0, 5), indexing == POST_INDEX ? 0 : offset);
        out->transferred[1] = bits(code, 10, 5);
    }
}

static void decode_single(uint32_t code, struct arcprof_instruction *out)
{
    int32_t offset = (int32_t)bits(code, 10, 12) * 8;
    if (!bits(code, 24, 1)) {
        if (bits(code, 21, 1)) /* the offset is a register, or this is an atomic operation */
            return;
        uint32_t indexing = bits(code, 10, 2);
        offset = sign_extend(bits(code, 12, 9), 9);
        if (indexing == POST_INDEX || indexing == PRE_INDEX)
            set_sum(out, SP, SP, offset);
        offset = indexing == POST_INDEX ? 0 : offset;
    }
    if ((code & 0xc4800000) == 0xc0000000) /* a whole general register */
        set_transfer(out, bits(code, 22, 1), bits(code, 0, 5), offset);
}

/* These are and, orr and eor with an immediate; add and sub with an extended register; addvl and
 * addpl; addg and subg; and irg. In other instructions a destination of 31 is not SP. */
static bool may_compute_sp(uint32_t code)
{
    return ((code & 0x1f800000) == 0x12000000 && bits(code, 29, 2) != 3) ||
           (code & 0x3fe00000) == 0x0b200000 || (code & 0xffa0f000) == 0x04205000 ||
           (code & 0xbfc00000) == 0x91800000 || (code & 0xffe0fc00) == 0x9ac01000;
}

static enum arcprof_flow flow_through_register(uint32_t code)
{
    enum { BR, BLR, RET, PLAIN_RET = 0x3c0, AUTHENTICATED = 0x800 };
    uint32_t operation = bits(code, 21, 3);
    if (operation == BR || operation == BLR)
        return operation == BR ? ARCPROF_JUMPS_INDIRECTLY : ARCPROF_CALLS;
    return operation == RET && (bits(code, 0, 12) == PLAIN_RET || code & AUTHENTICATED)
               ? ARCPROF_RETURNS
               : ARCPROF_STOPS;
}

static void decode(struct arcprof_reader *reader, struct arcprof_instruction *out)
{
    uint32_t code = (uint32_t)arcprof_read_uint(reader, out->length = 4);
    unsigned destination = bits(code, 0, 5), base = bits(code, 5, 5);
    if ((code & 0xfc000000) == 0x14000000) { /* b */
        set_jump(out, sign_extend(bits(code, 0, 26), 26) * 4);
    } else if ((code & 0xfc000000) == 0x94000000) { /* bl */
        out->flow = ARCPROF_CALLS;
    } else if ((code & 0xfe000000) == 0xd6000000) {
        out->flow = flow_through_register(code);
    } else if (code >> 16 == 0 || (code & 0xffe0001f) == 0xd4200000) { /* udf, brk */
        out->flow = ARCPROF_STOPS;
    } else if ((code & 0xbf800000) == 0x91000000) { /* add and sub with an immediate */
        int32_t addend = (int32_t)(bits(code, 10, 12) << 12 * bits(code, 22, 1));
        set_sum(out, destination, base, bits(code, 30, 1) ? -addend : addend);
    } else if (may_compute_sp(code)) {
        set_sum(out, destination, NONE, 0);
    } else if (base == SP && (code & 0x3a000000) == 0x28000000) {
        decode_pair(code, out);
    } else if (base == SP && (code & 0x3a000000) == 0x38000000) {
        decode_single(code, out);
    } else if (base == SP &&
               ((code & 0xbe800000) == 0x0c800000 || ((code & 0xff200400) == 0xd9200400))) {
        set_sum(out, SP, NONE, 0); /* vector structures and memory tags, with write-back */
    }
}

#else

/* The encodings are those of the RISC-V unprivileged specification, for RV64GC. */

enum { ZERO = 0, RA = ARCPROF_LINK_COLUMN };

static enum arcprof_flow flow_through_register(unsigned link, unsigned base)
{
    if (link != ZERO)
        return link == RA ? ARCPROF_CALLS : ARCPROF_STOPS;
    return base == RA ? ARCPROF_RETURNS : ARCPROF_JUMPS_INDIRECTLY;
}

/* Gathers an immediate from scattered bits. `positions` says, for each bit of the instruction from
 * bit 12 down to bit 2, which bit of the immediate it is, or -1. */
static uint32_t gather(uint32_t code, const int8_t positions[11])
{
    uint32_t value = 0;
    for (unsigned i = 0; i < 11; i++)
        value |= positions[i] < 0 ? 0 : bits(code, 12 - i, 1) << positions[i];
    return value;
}

#define GATHER(code, ...) gather(code, (const int8_t[11]){__VA_ARGS__})

static void decode_compressed(uint32_t code, struct arcprof_instruction *out)
{
    enum { ADDI4SPN = 0, ADDI = 1, LDSP = 0x6002, ADDI16SP = 0x6001, J = 0xa001, SDSP = 0xe002 };
    enum { REGISTERS = 0x8002 };
    unsigned first = bits(code, 7, 5), second = bits(code, 2, 5), operation = code & 0xe003;
    if (code == 0 || code == 0x9002) /* illegal, c.ebreak */
        out->flow = ARCPROF_STOPS;
    else if (operation == ADDI4SPN)
        set_sum(out, 8 + bits(code, 2, 3), SP,
                (int32_t)GATHER(code, 5, 4, 9, 8, 7, 6, 2, 3, -1, -1, -1));
    else if (operation == ADDI)
        set_sum(out, first, first, sign_extend(bits(code, 12, 1) << 5 | second, 6));
    else if (operation == ADDI16SP && first == SP)
        set_sum(out, SP, SP, sign_extend(GATHER(code, 9, -1, -1, -1, -1, -1, 4, 6, 8, 7, 5), 10));
    else if (operation == J)
        set_jump(out, sign_extend(GATHER(code, 11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5), 12));
    else if (operation == LDSP)
        set_transfer(out, true, first, (int32_t)GATHER(code, 5, -1, -1, -1, -1, -1, 4, 3, 8, 7, 6));
    else if (operation == SDSP)
        set_transfer(out, false, second,
                     (int32_t)GATHER(code, 5, 4, 3, 8, 7, 6, -1, -1, -1, -1, -1));
    else if (operation == REGISTERS && second == ZERO) /* c.jr, c.jalr */
        out->flow = flow_through_register(bits(code, 12, 1) ? RA : ZERO, first);
    else if (operation == REGISTERS) /* c.mv, c.add */
        set_sum(out, first, bits(code, 12, 1) ? NONE : second, 0);
}

static void decode_full(uint32_t code, struct arcprof_instruction *out)
{
    enum { ADDI = 0x13, LD = 0x3003, SD = 0x3023, JALR = 0x67 }; /* with their funct3 */
    enum { JAL = 0x6f, LOAD = 0x03, OP_IMM = 0x13, OP = 0x33 };  /* major opcodes */
    unsigned destination = bits(code, 7, 5), base = bits(code, 15, 5);
    uint32_t operation = code & 0x707f, opcode = code & 0x7f;
    int32_t immediate = sign_extend(code >> 20, 12);
    if (code == 0x00100073 || code == 0xc0001073) /* ebreak, unimp */
        out->flow = ARCPROF_STOPS;
    else if (opcode == JAL && destination == ZERO)
        set_jump(out, sign_extend(bits(code, 31, 1) << 20 | bits(code, 21, 10) << 1 |
                                      bits(code, 20, 1) << 11 | bits(code, 12, 8) << 12,
                                  21));
    else if (opcode == JAL || operation == JALR)
        out->flow = flow_through_register(destination, base);
    else if (operation == ADDI)
        set_sum(out, destination, base, immediate);
    else if (operation == LD && base == SP && destination != SP)
        set_transfer(out, true, destination, immediate);
    else if (operation == SD && base == SP)
        set_transfer(out, false, bits(code, 20, 5), (immediate & ~31) | (int32_t)destination);
    else if (opcode == LOAD || opcode == OP_IMM || opcode == OP)
        set_sum(out, destination, NONE, 0);
}

static void decode(struct arcprof_reader *reader, struct arcprof_instruction *out)
{
    uint32_t code = (uint32_t)arcprof_read_uint(reader, 2);
    out->length = bits(code, 0, 2) == 3 ? 4 : 2;
    if (out->length == 2)
        decode_compressed(code, out);
    else
        decode_full(code | (uint32_t)arcprof_read_uint(reader, 2) << 16, out);
}

#endif

struct arcprof_instruction arcprof_decode(struct arcprof_memory *memory, uintptr_t address)
{
    struct arcprof_reader reader = arcprof_reader_at(memory, address);
    struct arcprof_instruction instruction = {
        .destination = NONE, .source = NONE, .transferred = {NONE, NONE}};
    decode(&reader, &instruction);
    if (reader.failed)
        instruction.flow = ARCPROF_STOPS;
    return instruction;
}

#endif
