/* The effects of RV32 and RV64 instructions, compressed ones included. */
#include "analyzer/unwind/effect.h"

enum { ZERO, RA, SP };
enum {
    LOAD = 0x03,
    OP_IMM = 0x13,
    AUIPC = 0x17,
    STORE = 0x23,
    OP = 0x33,
    LUI = 0x37,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6F,
};
enum { MRET = 0x30200073, SRET = 0x10200073 };

/* Gathers an immediate whose bits are scattered. Bit `top` of the word, and each bit below it in
 * turn, goes to the position that the next character of `positions` gives as a digit in base 32.
 * A '-' skips a bit. */
static uint32_t gather(uint32_t word, unsigned top, const char *positions)
{
    uint32_t value = 0;
    for (; *positions; positions++, top--)
        if (*positions != '-')
            value |= (word >> top & 1) << (*positions - (*positions <= '9' ? '0' : 'a' - 10));
    return value;
}

/* A jump that links through another register than ra calls millicode, which may build a frame. */
static void decode_jump(struct effect *effect, unsigned link, enum flow unlinked)
{
    effect->flow = link == ZERO ? unlinked : link == RA ? FLOW_CALL : FLOW_NEXT;
    effect->loses_sp = link > RA;
}

/* Decodes the quadrant that holds c.jr, c.jalr, c.mv, c.add and the accesses to the stack. */
static void decode_third_quadrant(struct effect *effect, const struct machine *machine,
                                  uint32_t half)
{
    unsigned function = bits_of(half, 13, 3), rd = bits_of(half, 7, 5), rs2 = bits_of(half, 2, 5);
    bool is_wide = machine->word_size == 8;
    if (function == 2U + is_wide)
        effect_transfer(effect, machine, true, rd,
                        (int32_t)gather(half, 12, is_wide ? "5-----43876" : "5-----43276"));
    else if (function == 6U + is_wide)
        effect_transfer(effect, machine, false, rs2,
                        (int32_t)gather(half, 12, is_wide ? "543876" : "543276"));
    else if (function == 4 && rs2 == ZERO && rd != ZERO)
        decode_jump(effect, bits_of(half, 12, 1), rd == RA ? FLOW_RETURN : FLOW_INDIRECT);
    else if (function == 4 && rd == SP)
        effect->loses_sp = true;
}

static struct effect compressed(const struct machine *machine, uint32_t half, uint64_t address)
{
    struct effect effect = {.size = 2};
    unsigned function = bits_of(half, 13, 3);
    bool to_sp = bits_of(half, 7, 5) == SP;
    if ((half & 3) == 2)
        decode_third_quadrant(&effect, machine, half);
    if ((half & 3) != 1)
        return effect;
    if (function == 0 && to_sp) /* c.addi */
        effect.sp_change = signed_bits(gather(half, 12, "5-----43210"), 6);
    else if (function == 3 && to_sp) /* c.addi16sp */
        effect.sp_change = signed_bits(gather(half, 12, "9-----46875"), 10);
    else if (function == 5 || (function == 1 && machine->word_size == 4)) /* c.j, c.jal */
        effect_go_to(&effect, function == 5 ? FLOW_JUMP : FLOW_CALL, address,
                     signed_bits(gather(half, 12, "b498a673215"), 12));
    else if (function >= 6) /* c.beqz, c.bnez */
        effect_go_to(&effect, FLOW_BRANCH, address,
                     signed_bits(gather(half, 12, "843---76215"), 9));
    return effect;
}

struct effect effect_of_riscv(const struct machine *machine, uint32_t word, uint64_t address)
{
    if ((word & 3) != 3)
        return compressed(machine, word & 0xFFFF, address);
    struct effect effect = {.size = 4};
    unsigned opcode = word & 0x7F, rd = bits_of(word, 7, 5), function = bits_of(word, 12, 3);
    unsigned rs1 = bits_of(word, 15, 5);
    bool is_stack_word = rs1 == SP && 1U << function == machine->word_size;
    if (opcode == OP_IMM && function == 0 && rd == SP && rs1 == SP) {
        effect.sp_change = signed_bits(word >> 20, 12);
    } else if (rd == SP && (opcode == OP_IMM || opcode == OP || opcode == LOAD || opcode == LUI ||
                            opcode == AUIPC)) {
        effect.loses_sp = true;
    } else if (opcode == LOAD && is_stack_word) {
        effect_transfer(&effect, machine, true, rd, signed_bits(word >> 20, 12));
    } else if (opcode == STORE && is_stack_word) {
        effect_transfer(&effect, machine, false, bits_of(word, 20, 5),
                        signed_bits(word >> 25 << 5 | rd, 12));
    } else if (opcode == BRANCH) {
        effect_go_to(&effect, FLOW_BRANCH, address,
                     signed_bits(gather(word, 31, "ca98765-------------4321b"), 13));
    } else if (opcode == JAL) {
        effect_go_to(&effect, FLOW_JUMP, address,
                     signed_bits(gather(word, 31, "ka987654321bjihgfedc"), 21));
        decode_jump(&effect, rd, FLOW_JUMP);
    } else if (opcode == JALR) {
        decode_jump(&effect, rd, rs1 == RA ? FLOW_RETURN : FLOW_INDIRECT);
    } else if (word == MRET || word == SRET) {
        effect.flow = FLOW_TRAP_RETURN;
    }
    return effect;
}
