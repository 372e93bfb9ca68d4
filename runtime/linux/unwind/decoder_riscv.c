/* The encodings are those of the RISC-V specification, for RV32GC and RV64GC. */
#include "runtime/linux/unwind/decoder.h"

#if defined __riscv || defined ARCPROF_UNWINDS_OTHER_PROCESSES

enum { ZERO, RA, SP, NONE = ARCPROF_NO_REGISTER };

/* Gathers an immediate whose bits are scattered. Bit `top` of `code`, and each bit below it in
 * turn, goes to the position that the next character of `positions` gives as a digit in base 32.
 * A '-' skips a bit. */
static uint32_t gather(uint32_t code, unsigned top, const char *positions)
{
    uint32_t value = 0;
    for (; *positions; positions++, top--)
        if (*positions != '-')
            value |= (code >> top & 1) << (*positions - (*positions <= '9' ? '0' : 'a' - 10));
    return value;
}

/* The flow of a jump that leaves its return address in `link`. With ZERO it is `unlinked`. */
static enum arcprof_flow flow_of_jump(unsigned link, enum arcprof_flow unlinked)
{
    return link == ZERO ? unlinked : link == RA ? ARCPROF_CALLS : ARCPROF_CALLS_MILLICODE;
}

static enum arcprof_flow flow_through_register(unsigned link, unsigned base)
{
    return flow_of_jump(link, base == RA ? ARCPROF_RETURNS : ARCPROF_JUMPS_INDIRECTLY);
}

/* Decodes the compressed quadrant that holds c.addi, c.addi16sp, and the jumps and branches. */
static void decode_quadrant_1(uint32_t code, bool is_rv64, struct arcprof_instruction *out)
{
    enum { ADDI, JAL, ADDI16SP = 3, J = 5, BEQZ };
    unsigned function = bits_of(code, 13, 3), rd = bits_of(code, 7, 5);
    if (function == ADDI)
        set_sum(out, rd, rd, signed_bits(gather(code, 12, "5-----43210"), 6));
    else if (function == ADDI16SP && rd == SP)
        set_sum(out, SP, SP, signed_bits(gather(code, 12, "9-----46875"), 10));
    else if (function == JAL && !is_rv64)
        out->flow = ARCPROF_CALLS;
    else if (function == J)
        set_flow(out, ARCPROF_JUMPS, signed_bits(gather(code, 12, "b498a673215"), 12));
    else if (function >= BEQZ)
        set_flow(out, ARCPROF_BRANCHES, signed_bits(gather(code, 12, "843---76215"), 9));
}

/* Decodes the one that holds c.jr, c.jalr, c.mv, c.add and the accesses to the stack. */
static void decode_quadrant_2(uint32_t code, bool is_rv64, struct arcprof_instruction *out)
{
    enum { LWSP = 2, LDSP, REGISTERS, SWSP = 6, SDSP };
    unsigned function = bits_of(code, 13, 3), rd = bits_of(code, 7, 5), rs2 = bits_of(code, 2, 5);
    bool links_or_adds = bits_of(code, 12, 1), is_load = function == (is_rv64 ? LDSP : LWSP);
    if (is_load && rd == SP)
        set_sum(out, SP, NONE, 0);
    else if (is_load)
        set_transfer(out, true, rd,
                     (int32_t)gather(code, 12, is_rv64 ? "5-----43876" : "5-----43276"));
    else if (function == (is_rv64 ? SDSP : SWSP))
        set_transfer(out, false, rs2, (int32_t)gather(code, 12, is_rv64 ? "543876" : "543276"));
    else if (function == REGISTERS && rs2 != ZERO) /* c.mv, c.add */
        set_sum(out, rd, links_or_adds ? NONE : rs2, 0);
    else if (function == REGISTERS && rd != ZERO) /* c.jr, c.jalr */
        out->flow = flow_through_register(links_or_adds ? RA : ZERO, rd);
}

static void decode_compressed(uint32_t code, bool is_rv64, struct arcprof_instruction *out)
{
    if (code == 0 || code == 0x9002) /* illegal, c.ebreak */
        out->flow = ARCPROF_STOPS;
    else if ((code & 0xe003) == 0) /* c.addi4spn */
        set_sum(out, 8 + bits_of(code, 2, 3), SP, (int32_t)gather(code, 12, "54987623"));
    else if ((code & 3) == 1)
        decode_quadrant_1(code, is_rv64, out);
    else if ((code & 3) == 2)
        decode_quadrant_2(code, is_rv64, out);
}

static void decode_full(uint32_t code, unsigned word_size, struct arcprof_instruction *out)
{
    enum { LOAD = 0x03, OP_IMM = 0x13, AUIPC = 0x17, STORE = 0x23, OP = 0x33, LUI = 0x37 };
    enum { BRANCH = 0x63, JALR = 0x67, JAL = 0x6f };
    unsigned opcode = code & 0x7f, function = bits_of(code, 12, 3);
    unsigned rd = bits_of(code, 7, 5), rs1 = bits_of(code, 15, 5);
    bool is_stack_word = rs1 == SP && 1U << function == word_size;
    if (code == 0x00100073 || code == 0xc0001073) /* ebreak, unimp */
        out->flow = ARCPROF_STOPS;
    else if (code == 0x30200073 || code == 0x10200073) /* mret, sret */
        out->flow = ARCPROF_RETURNS_FROM_TRAP;
    else if (opcode == BRANCH)
        set_flow(out, ARCPROF_BRANCHES,
                 signed_bits(gather(code, 31, "ca98765-------------4321b"), 13));
    else if (opcode == JAL)
        set_flow(out, flow_of_jump(rd, ARCPROF_JUMPS),
                 signed_bits(gather(code, 31, "ka987654321bjihgfedc"), 21));
    else if (opcode == JALR)
        out->flow = flow_through_register(rd, rs1);
    else if (opcode == OP_IMM && function == 0) /* addi */
        set_sum(out, rd, rs1, signed_bits(code >> 20, 12));
    else if (opcode == LOAD && is_stack_word && rd != SP)
        set_transfer(out, true, rd, signed_bits(code >> 20, 12));
    else if (opcode == STORE && is_stack_word)
        set_transfer(out, false, bits_of(code, 20, 5), signed_bits(code >> 25 << 5 | rd, 12));
    else if (opcode == LOAD || opcode == OP_IMM || opcode == OP || opcode == LUI || opcode == AUIPC)
        set_sum(out, rd, NONE, 0);
}

struct arcprof_instruction arcprof_decode_riscv(uint32_t code, unsigned word_size)
{
    struct arcprof_instruction out = instruction_without_effect(arcprof_riscv_length(code));
    if (out.length == 2)
        decode_compressed(code & 0xffff, word_size == 8, &out);
    else
        decode_full(code, word_size, &out);
    return out;
}

#endif
