/* The effects of Xtensa instructions. The fields r, s and t have the names of the manual. */
#include "analyzer/unwind/effect.h"

enum { SP = 1 };
enum { QRST = 0, LSAI = 2, CALLN = 5, SI = 6, B = 7, L32I_N = 8, S32I_N, ADD_N, ADDI_N, ST2, ST3 };
enum { L32I = 2, S32I = 6, ADDI = 12, ADDMI = 13 };

struct fields {
    unsigned op0, t, s, r;
};

static struct effect narrow(const struct machine *machine, uint32_t half, struct fields f,
                            uint64_t address)
{
    struct effect effect = {.size = 2};
    if ((f.op0 == L32I_N || f.op0 == S32I_N) && f.s == SP)
        effect_transfer(&effect, machine, f.op0 == L32I_N, f.t, 4 * (int32_t)f.r);
    else if (f.op0 == ST2 && f.t >= 8) /* beqz.n, bnez.n */
        effect_go_to(&effect, FLOW_BRANCH, address + 4, (int32_t)((f.t & 3) << 4 | f.r));
    else if (half == 0xF00D) /* ret.n */
        effect.flow = FLOW_RETURN;
    else if (f.op0 == ADD_N || f.op0 == ADDI_N)
        effect.loses_sp = f.r == SP;
    else if (f.op0 == ST3 && f.r == 0) /* mov.n */
        effect.loses_sp = f.t == SP;
    return effect;
}

static void decode_qrst(struct effect *effect, uint32_t word, struct fields f)
{
    unsigned operation = word >> 16;
    if (word == 0x000080)
        effect->flow = FLOW_RETURN;
    else if (operation == 0 && f.r == 0 && f.t >= 10) /* jx, callx */
        effect->flow = f.t >= 12 ? FLOW_CALL : FLOW_INDIRECT;
    else if (operation == 0 && f.r == 3) /* rfe, rfi and the like */
        effect->flow = FLOW_TRAP_RETURN;
    else if (operation == 0x20 || operation == 0x80 || operation == 0xC0) /* or, add, sub */
        effect->loses_sp = f.r == SP && word != 0x201110; /* GCC uses `or a1, a1, a1` as a no-op. */
}

static void decode_lsai(struct effect *effect, const struct machine *machine, uint32_t word,
                        struct fields f)
{
    if ((f.r == L32I || f.r == S32I) && f.s == SP)
        effect_transfer(effect, machine, f.r == L32I, f.t, 4 * (int32_t)(word >> 16));
    else if ((f.r == ADDI || f.r == ADDMI) && f.t == SP && f.s == SP)
        effect->sp_change = signed_bits(word >> 16, 8) * (f.r == ADDMI ? 256 : 1);
    else if (f.r == ADDI || f.r == ADDMI)
        effect->loses_sp = f.t == SP;
}

static void decode_si(struct effect *effect, uint32_t word, struct fields f, uint64_t address)
{
    if ((f.t & 3) == 0)
        effect_go_to(effect, FLOW_JUMP, address + 4, signed_bits(word >> 6, 18));
    else if ((f.t & 3) == 1)
        effect_go_to(effect, FLOW_BRANCH, address + 4, signed_bits(word >> 12, 12));
    else if (f.t == 3)
        effect->flow = FLOW_ENTRY;
    else if (f.t != 7) /* which holds the loops */
        effect_go_to(effect, FLOW_BRANCH, address + 4, signed_bits(word >> 16, 8));
}

struct effect effect_of_xtensa(const struct machine *machine, uint32_t word, uint64_t address)
{
    struct fields f = {word & 15, bits_of(word, 4, 4), bits_of(word, 8, 4), bits_of(word, 12, 4)};
    if (f.op0 >= L32I_N)
        return narrow(machine, word & 0xFFFF, f, address);
    struct effect effect = {.size = 3};
    word &= 0xFFFFFF;
    if (f.op0 == QRST)
        decode_qrst(&effect, word, f);
    else if (f.op0 == LSAI)
        decode_lsai(&effect, machine, word, f);
    else if (f.op0 == CALLN)
        effect.flow = FLOW_CALL;
    else if (f.op0 == SI)
        decode_si(&effect, word, f, address);
    else if (f.op0 == B)
        effect_go_to(&effect, FLOW_BRANCH, address + 4, signed_bits(word >> 16, 8));
    return effect;
}
