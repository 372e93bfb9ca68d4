/* The encodings are those of the Arm Architecture Reference Manual, chapter C4. */
#include "runtime/linux/unwind/decoder.h"

#if defined __aarch64__ || defined ARCPROF_UNWINDS_OTHER_PROCESSES

enum { SP = 31, NONE = ARCPROF_NO_REGISTER };
enum indexing { POST_INDEX = 1, PRE_INDEX = 3 };

/* Decodes ldp or stp with SP as its base. */
static void decode_pair(uint32_t code, struct arcprof_instruction *out)
{
    bool is_vector = bits_of(code, 26, 1);
    uint32_t size = bits_of(code, 30, 2), indexing = bits_of(code, 23, 2);
    int32_t offset = signed_bits(code >> 15, 7) * (4 << (is_vector ? size : size / 2));
    if (indexing == POST_INDEX || indexing == PRE_INDEX) /* size 1 also stores memory tags */
        set_sum(out, SP, !is_vector && size == 1 ? NONE : SP, offset);
    if (!is_vector && size == 2) {
        set_transfer(out, bits_of(code, 22, 1), bits_of(code, 0, 5),
                     indexing == POST_INDEX ? 0 : offset);
        out->transferred[1] = bits_of(code, 10, 5);
    }
}

/* Decodes ldr or str with SP as its base. */
static void decode_single(uint32_t code, struct arcprof_instruction *out)
{
    int32_t offset = (int32_t)bits_of(code, 10, 12) * 8;
    if (!bits_of(code, 24, 1)) {
        if (bits_of(code, 21, 1)) /* the offset is a register, or this is an atomic operation */
            return;
        uint32_t indexing = bits_of(code, 10, 2);
        offset = signed_bits(code >> 12, 9);
        if (indexing == POST_INDEX || indexing == PRE_INDEX)
            set_sum(out, SP, SP, offset);
        offset = indexing == POST_INDEX ? 0 : offset;
    }
    if ((code & 0xc4800000) == 0xc0000000) /* a whole general register */
        set_transfer(out, bits_of(code, 22, 1), bits_of(code, 0, 5), offset);
}

/* These are and, orr and eor with an immediate; add and sub with an extended register; addvl and
 * addpl; addg and subg; and irg. In other instructions a destination of 31 is not SP. */
static bool may_compute_sp(uint32_t code)
{
    return ((code & 0x1f800000) == 0x12000000 && bits_of(code, 29, 2) != 3) ||
           (code & 0x3fe00000) == 0x0b200000 || (code & 0xffa0f000) == 0x04205000 ||
           (code & 0xbfc00000) == 0x91800000 || (code & 0xffe0fc00) == 0x9ac01000;
}

static enum arcprof_flow flow_through_register(uint32_t code)
{
    enum { BR, BLR, RET, ERET = 4, PLAIN_RET = 0x3c0, AUTHENTICATED = 0x800 };
    switch (bits_of(code, 21, 3)) {
    case BR:
        return ARCPROF_JUMPS_INDIRECTLY;
    case BLR:
        return ARCPROF_CALLS;
    case RET:
        return bits_of(code, 0, 12) == PLAIN_RET || code & AUTHENTICATED
                   ? ARCPROF_RETURNS
                   : ARCPROF_RETURNS_INDIRECTLY;
    case ERET:
        return ARCPROF_RETURNS_FROM_TRAP;
    default:
        return ARCPROF_STOPS;
    }
}

/* Returns false for an instruction that just goes on to the next. */
static bool decode_flow(uint32_t code, struct arcprof_instruction *out)
{
    if ((code & 0xfc000000) == 0x14000000) /* b */
        set_flow(out, ARCPROF_JUMPS, signed_bits(code, 26) * 4);
    else if ((code & 0xfc000000) == 0x94000000) /* bl */
        out->flow = ARCPROF_CALLS;
    else if ((code & 0xff000000) == 0x54000000 || (code & 0x7e000000) == 0x34000000) /* b.c, cbz */
        set_flow(out, ARCPROF_BRANCHES, signed_bits(code >> 5, 19) * 4);
    else if ((code & 0x7e000000) == 0x36000000) /* tbz, tbnz */
        set_flow(out, ARCPROF_BRANCHES, signed_bits(code >> 5, 14) * 4);
    else if ((code & 0xfe000000) == 0xd6000000)
        out->flow = flow_through_register(code);
    else if (code >> 16 == 0 || (code & 0xffe0001f) == 0xd4200000) /* udf, brk */
        out->flow = ARCPROF_STOPS;
    return out->flow != ARCPROF_GOES_ON;
}

struct arcprof_instruction arcprof_decode_aarch64(uint32_t code)
{
    struct arcprof_instruction out = instruction_without_effect(4);
    if (decode_flow(code, &out))
        return out;
    unsigned destination = bits_of(code, 0, 5), base = bits_of(code, 5, 5);
    if ((code & 0xbf800000) == 0x91000000) { /* add and sub with an immediate */
        int32_t addend = (int32_t)(bits_of(code, 10, 12) << 12 * bits_of(code, 22, 1));
        set_sum(&out, destination, base, bits_of(code, 30, 1) ? -addend : addend);
    } else if (may_compute_sp(code)) {
        set_sum(&out, destination, NONE, 0);
    } else if (base == SP && (code & 0x3a000000) == 0x28000000) {
        decode_pair(code, &out);
    } else if (base == SP && (code & 0x3a000000) == 0x38000000) {
        decode_single(code, &out);
    } else if (base == SP &&
               ((code & 0xbe800000) == 0x0c800000 || ((code & 0xff200400) == 0xd9200400))) {
        set_sum(&out, SP, NONE, 0); /* vector structures and memory tags, with write-back */
    }
    return out;
}

#endif
