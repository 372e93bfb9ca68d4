/* The effects of Thumb and A32 instructions. */
#include "analyzer/unwind/effect.h"

enum { SP = 13, LR = 14, PC = 15, ALWAYS = 14 };

static void push(struct effect *effect, const struct machine *machine, uint32_t registers)
{
    for (unsigned number = PC + 1; number-- > 0;) {
        if (registers >> number & 1) {
            effect->sp_change -= 4;
            effect_transfer(effect, machine, false, number, effect->sp_change);
        }
    }
}

static void pop(struct effect *effect, const struct machine *machine, uint32_t registers)
{
    for (unsigned number = 0; number <= PC; number++) {
        if (registers >> number & 1) {
            effect_transfer(effect, machine, true, number, effect->sp_change);
            effect->sp_change += 4;
        }
    }
    effect->pops_without_link = registers >> LR == 0;
    if (registers >> PC & 1)
        effect->flow = FLOW_INDIRECT;
}

/* A store that first lowers the stack pointer by `bytes`, or a load that then raises it. */
static void push_or_pop_one(struct effect *effect, const struct machine *machine, bool is_load,
                            unsigned number, uint32_t bytes)
{
    effect->sp_change = is_load ? (int32_t)bytes : -(int32_t)bytes;
    effect_transfer(effect, machine, is_load, number, is_load ? 0 : effect->sp_change);
    if (is_load && number == PC)
        effect->flow = FLOW_INDIRECT;
}

static uint32_t rotate_right(uint32_t value, unsigned count)
{
    return value >> count | value << (-count & 31);
}

/* Decodes what both instruction sets encode alike, apart from the top four bits: stmdb sp!,
 * ldmia sp!, vpush and vpop. */
static bool decode_multiple(struct effect *effect, const struct machine *machine, uint32_t word)
{
    if ((word & 0x0FFF0000) == 0x092D0000)
        push(effect, machine, word & 0xFFFF);
    else if ((word & 0x0FFF0000) == 0x08BD0000)
        pop(effect, machine, word & 0xFFFF);
    else if ((word & 0x0FBF0E00) == 0x0D2D0A00)
        effect->sp_change = -4 * (int32_t)(word & 0xFF);
    else if ((word & 0x0FBF0E00) == 0x0CBD0A00)
        effect->sp_change = 4 * (int32_t)(word & 0xFF);
    else
        return false;
    return true;
}

static struct effect narrow_thumb(const struct machine *machine, uint32_t half, uint64_t address)
{
    struct effect effect = {.size = 2};
    uint32_t list = half & 0xFF, extra = bits_of(half, 8, 1);
    if ((half & 0xFE00) == 0xB400)
        push(&effect, machine, list | extra << LR);
    else if ((half & 0xFE00) == 0xBC00)
        pop(&effect, machine, list | extra << PC);
    else if ((half & 0xFF00) == 0xB000) /* add sp, sub sp */
        effect.sp_change = (half & 0x80 ? -4 : 4) * (int32_t)(half & 0x7F);
    else if ((half & 0xFD87) == 0x4485) /* add or mov to sp */
        effect.loses_sp = true;
    else if (half == 0x4770 || half == 0x46F7) /* bx lr; mov pc, lr */
        effect.flow = FLOW_RETURN;
    else if ((half & 0xFD87) == 0x4487 || (half & 0xFF80) == 0x4700) /* add or mov to pc; bx */
        effect.flow = FLOW_INDIRECT;
    else if ((half & 0xFF80) == 0x4780) /* blx */
        effect.flow = FLOW_CALL;
    else if ((half & 0xF000) == 0xD000 && bits_of(half, 8, 4) < ALWAYS)
        effect_go_to(&effect, FLOW_BRANCH, address + 4, 2 * signed_bits(half, 8));
    else if ((half & 0xF800) == 0xE000)
        effect_go_to(&effect, FLOW_JUMP, address + 4, 2 * signed_bits(half, 11));
    else if ((half & 0xF500) == 0xB100) /* cbz, cbnz */
        effect_go_to(&effect, FLOW_BRANCH, address + 4,
                     (int32_t)(bits_of(half, 9, 1) << 6 | bits_of(half, 3, 5) << 1));
    else if ((half & 0xFF00) == 0xBF00 && half & 0xF) /* it */
        effect.conditional_after = 4 - (unsigned)__builtin_ctz(half);
    return effect;
}

static void decode_thumb_branch(struct effect *effect, uint32_t word, uint64_t address)
{
    uint32_t sign = bits_of(word, 26, 1), j1 = bits_of(word, 13, 1), j2 = bits_of(word, 11, 1);
    uint32_t low = bits_of(word, 0, 11) << 1;
    if ((word & 0x5001) == 0x4001) /* Armv8.1-M's loop instructions, which resemble blx */
        return;
    if (word & 0x5000) { /* b.w, bl, blx */
        uint32_t high = sign << 2 | (j1 ^ sign ^ 1) << 1 | (j2 ^ sign ^ 1);
        uint64_t from = word & 0x1000 ? address + 4 : (address + 4) & ~(uint64_t)3;
        effect_go_to(effect, word & 0x4000 ? FLOW_CALL : FLOW_JUMP, from,
                     signed_bits(high << 22 | bits_of(word, 16, 10) << 12 | low, 25));
    } else if (bits_of(word, 22, 4) < ALWAYS) {
        uint32_t high = sign << 2 | j2 << 1 | j1;
        effect_go_to(effect, FLOW_BRANCH, address + 4,
                     signed_bits(high << 18 | bits_of(word, 16, 6) << 12 | low, 21));
    } else if ((word & 0xFFFFFF00) == 0xF3DE8F00) { /* subs pc, lr */
        effect->flow = FLOW_TRAP_RETURN;
    }
}

/* Decodes an instruction with an immediate operand whose result goes to the stack pointer. */
static void decode_thumb_immediate(struct effect *effect, uint32_t word)
{
    uint32_t value = bits_of(word, 26, 1) << 11 | bits_of(word, 12, 3) << 8 | (word & 0xFF);
    uint32_t operation = word >> 16 & 0xFBEF;
    bool is_plain = operation == 0xF20D || operation == 0xF2AD; /* addw, subw */
    bool is_rotated = operation == 0xF10D || operation == 0xF1AD;
    if (is_rotated && value >= 0x400)
        value = rotate_right(0x80 | (value & 0x7F), value >> 7);
    else if (!is_plain && !(is_rotated && value < 0x100))
        effect->loses_sp = true;
    effect->loses_sp |= value > INT32_MAX;
    if (!effect->loses_sp)
        effect->sp_change = operation & 0x80 ? -(int32_t)value : (int32_t)value;
}

/* `word` has the first half of the instruction in its high bits, as the manuals draw it. */
static struct effect wide_thumb(const struct machine *machine, uint32_t word, uint64_t address)
{
    struct effect effect = {.size = 4};
    unsigned first = bits_of(word, 12, 4), second = bits_of(word, 8, 4);
    if (word >> 28 == 0xE && decode_multiple(&effect, machine, word))
        return effect;
    if ((word & 0xFFFF0F00) == 0xF84D0D00 || (word & 0xFFFF0F00) == 0xF85D0B00) { /* str, ldr */
        push_or_pop_one(&effect, machine, word >> 20 & 1, first, word & 0xFF);
    } else if (word >> 16 == 0xE96D || word >> 16 == 0xE8FD) { /* strd, ldrd */
        bool is_load = word >> 20 & 1;
        push_or_pop_one(&effect, machine, is_load, first, 4 * (word & 0xFF));
        effect_transfer(&effect, machine, is_load, second, 4 + (is_load ? 0 : effect.sp_change));
    } else if ((word & 0xF8008000) == 0xF0008000) {
        decode_thumb_branch(&effect, word, address);
    } else if ((word & 0xF8008000) == 0xF0000000 && second == SP) {
        decode_thumb_immediate(&effect, word);
    } else if ((word & 0xFE000000) == 0xEA000000 && second == SP) {
        effect.loses_sp = true;
    } else if ((word & 0xFFF0FFE0) == 0xE8D0F000 || (word & 0xFF70F000) == 0xF850F000) {
        effect.flow = FLOW_INDIRECT; /* tbb, tbh, ldr pc */
    }
    return effect;
}

struct effect effect_of_thumb(const struct machine *machine, uint32_t word, uint64_t address)
{
    return (word & 0xFFFF) < 0xE800 ? narrow_thumb(machine, word & 0xFFFF, address)
                                    : wide_thumb(machine, rotate_right(word, 16), address);
}

static bool is_arm_data_processing(uint32_t word)
{
    bool is_multiply_or_half_word = (word & 0x02000090) == 0x00000090;
    bool is_comparison_or_other = (word & 0x01800000) == 0x01000000;
    return (word & 0x0C000000) == 0 && !is_multiply_or_half_word && !is_comparison_or_other;
}

static void decode_arm_data_processing(struct effect *effect, uint32_t word)
{
    uint32_t value = rotate_right(word & 0xFF, 2 * bits_of(word, 8, 4));
    uint32_t operation = word & 0x0FFFF000;
    if ((operation == 0x028DD000 || operation == 0x024DD000) && value <= INT32_MAX)
        effect->sp_change = operation == 0x028DD000 ? (int32_t)value : -(int32_t)value;
    else if (bits_of(word, 12, 4) == SP)
        effect->loses_sp = true;
    else if (bits_of(word, 12, 4) == PC)
        effect->flow = word >> 20 & 1 ? FLOW_TRAP_RETURN : FLOW_INDIRECT;
}

struct effect effect_of_arm(const struct machine *machine, uint32_t word, uint64_t address)
{
    struct effect effect = {.size = 4, .is_conditional = word >> 28 < ALWAYS};
    if (word >> 28 > ALWAYS) {
        if ((word & 0x0E000000) == 0x0A000000) /* blx */
            effect_go_to(&effect, FLOW_CALL, address + 8,
                         4 * signed_bits(word, 24) + (int32_t)(word >> 23 & 2));
        else if ((word & 0x0E50FFFF) == 0x08100A00) /* rfe */
            effect.flow = FLOW_TRAP_RETURN;
    } else if (decode_multiple(&effect, machine, word)) {
        return effect;
    } else if ((word & 0x0FFF0000) == 0x052D0000 || (word & 0x0FFF0000) == 0x049D0000) {
        push_or_pop_one(&effect, machine, word >> 20 & 1, bits_of(word, 12, 4), word & 0xFFF);
    } else if ((word & 0x0E000000) == 0x0A000000) { /* b, bl */
        effect_go_to(&effect, word >> 24 & 1 ? FLOW_CALL : FLOW_JUMP, address + 8,
                     4 * signed_bits(word, 24));
    } else if ((word & 0x0FFFFFD0) == 0x012FFF10) { /* bx, blx */
        effect.flow = word & 0x20 ? FLOW_CALL : (word & 0xF) == LR ? FLOW_RETURN : FLOW_INDIRECT;
    } else if ((word & 0x0E508000) == 0x08508000) { /* ldm {pc}^ */
        effect.flow = FLOW_TRAP_RETURN;
    } else if ((word & 0x0C50F000) == 0x0410F000) { /* ldr pc */
        effect.flow = FLOW_INDIRECT;
    } else if (is_arm_data_processing(word)) {
        decode_arm_data_processing(&effect, word);
    }
    return effect;
}
