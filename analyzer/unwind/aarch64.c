/* The effects of AArch64 instructions. */
#include "analyzer/unwind/effect.h"

enum { SP = 31, POST_INDEXED = 1 };

/* Decodes ldp or stp with the stack pointer as its base. */
static void decode_pair(struct effect *effect, const struct machine *machine, uint32_t word)
{
    bool is_vector = word >> 26 & 1, is_load = word >> 22 & 1;
    unsigned width = word >> 30, mode = bits_of(word, 23, 2);
    int32_t offset = signed_bits(word >> 15, 7) * (4 << (is_vector ? width : width / 2));
    effect->sp_change = mode & 1 ? offset : 0;
    if (is_vector || width != 2)
        return;
    offset = mode == POST_INDEXED ? 0 : offset;
    effect_transfer(effect, machine, is_load, word & 31, offset);
    effect_transfer(effect, machine, is_load, bits_of(word, 10, 5), offset + 8);
}

/* Decodes ldr or str with the stack pointer as its base. */
static void decode_single(struct effect *effect, const struct machine *machine, uint32_t word)
{
    int32_t offset = 8 * (int32_t)bits_of(word, 10, 12);
    if ((word & 0x01200400) == 0x00000400) { /* it writes the address back */
        effect->sp_change = signed_bits(word >> 12, 9);
        offset = bits_of(word, 10, 2) == POST_INDEXED ? 0 : effect->sp_change;
    } else if (!(word >> 24 & 1)) {
        return;
    }
    if ((word & 0xC4800000) == 0xC0000000) /* a whole general register */
        effect_transfer(effect, machine, word >> 22 & 1, word & 31, offset);
}

static void decode_flow(struct effect *effect, uint32_t word, uint64_t address)
{
    if ((word & 0x7C000000) == 0x14000000) /* b, bl */
        effect_go_to(effect, word >> 31 ? FLOW_CALL : FLOW_JUMP, address,
                     4 * signed_bits(word, 26));
    else if ((word & 0xFF000000) == 0x54000000 || (word & 0x7E000000) == 0x34000000)
        effect_go_to(effect, FLOW_BRANCH, address, 4 * signed_bits(word >> 5, 19));
    else if ((word & 0x7E000000) == 0x36000000) /* tbz, tbnz */
        effect_go_to(effect, FLOW_BRANCH, address, 4 * signed_bits(word >> 5, 14));
    else if (word == 0xD65F03C0)
        effect->flow = FLOW_RETURN;
    else if (word == 0xD69F03E0)
        effect->flow = FLOW_TRAP_RETURN;
    else if ((word & 0xFF9F0000) == 0xD61F0000) /* br, blr, ret */
        effect->flow = bits_of(word, 21, 2) == 1 ? FLOW_CALL : FLOW_INDIRECT;
}

struct effect effect_of_aarch64(const struct machine *machine, uint32_t word, uint64_t address)
{
    struct effect effect = {.size = 4};
    bool from_sp = bits_of(word, 5, 5) == SP, to_sp = (word & 31) == SP;
    bool is_add_or_sub = (word & 0xBF800000) == 0x91000000;
    if (from_sp && (word & 0x3A000000) == 0x28000000) {
        decode_pair(&effect, machine, word);
    } else if (from_sp && (word & 0x3A000000) == 0x38000000) {
        decode_single(&effect, machine, word);
    } else if (from_sp && to_sp && is_add_or_sub) {
        int32_t value = (int32_t)(bits_of(word, 10, 12) << 12 * bits_of(word, 22, 1));
        effect.sp_change = word >> 30 & 1 ? -value : value;
    } else if (to_sp && (is_add_or_sub || (word & 0xBFE00000) == 0x8B200000 ||
                         (word & 0xFF800000) == 0x92000000)) { /* add, sub, and */
        effect.loses_sp = true;
    } else {
        decode_flow(&effect, word, address);
    }
    return effect;
}
