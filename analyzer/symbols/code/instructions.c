#include "analyzer/symbols/code/instructions.h"

#include "analyzer/symbols/object/byte_reader.h"

#include <elf.h>

/* Code from one instruction to the end of its function. */
struct code {
    const uint8_t *bytes;
    uint64_t address, left;
    bool big_endian, is_64_bit;
};

/* Sets the length of the first instruction. If that is a direct call or jump, also sets `target`
 * and returns true. */
typedef bool call_decoder(const struct code *code, unsigned *length, uint64_t *target);

/* Gives zero past the end of the code, and zero is not a call on any machine. */
static uint64_t fetch(const struct code *code, unsigned offset, unsigned size)
{
    return offset + size <= code->left
               ? gmon_load_uint(code->bytes + offset, size, code->big_endian)
               : 0;
}

static uint64_t bits(uint64_t word, unsigned high, unsigned low)
{
    return word >> low & ((UINT64_C(2) << (high - low)) - 1);
}

/* Instruction lengths are not decoded, so every byte is tried as a CALL. A false one seldom points
 * at the exact start of a function. */
static bool decode_x86(const struct code *code, unsigned *length, uint64_t *target)
{
    *length = 1;
    if (code->bytes[0] != 0xe8 || code->left < 5)
        return false;
    *target = code->address + 5 + sign_extend(fetch(code, 1, 4), 32);
    return true;
}

/* BL and B */
static bool decode_aarch64(const struct code *code, unsigned *length, uint64_t *target)
{
    uint64_t word = fetch(code, 0, *length = 4);
    *target = code->address + sign_extend(bits(word, 25, 0) << 2, 28);
    return bits(word, 30, 26) == 5;
}

/* BL, B and BLX */
static bool decode_arm(const struct code *code, unsigned *length, uint64_t *target)
{
    uint64_t word = fetch(code, 0, *length = 4);
    uint64_t half = bits(word, 31, 28) == 15 ? bits(word, 24, 24) << 1 : 0;
    *target = code->address + 8 + sign_extend(bits(word, 23, 0) << 2 | half, 26);
    return bits(word, 27, 25) == 5;
}

/* BL, BLX and both widths of B */
static bool decode_thumb(const struct code *code, unsigned *length, uint64_t *target)
{
    uint64_t first = fetch(code, 0, 2), second = fetch(code, 2, 2), pc = code->address + 4;
    *length = bits(first, 15, 11) > 28 ? 4 : 2;
    if (bits(first, 15, 11) == 28) {
        *target = pc + sign_extend(bits(first, 10, 0) << 1, 12);
        return true;
    }
    if (bits(first, 15, 11) != 30 || !bits(second, 15, 15) || !(second & 0x5000))
        return false;
    uint64_t sign = bits(first, 10, 10);
    uint64_t offset = sign << 24 | (uint64_t)(bits(second, 13, 13) == sign) << 23 |
                      (uint64_t)(bits(second, 11, 11) == sign) << 22 | bits(first, 9, 0) << 12 |
                      bits(second, 10, 0) << 1;
    bool to_arm = !bits(second, 12, 12);
    *target = (to_arm ? pc & ~UINT64_C(3) : pc) + sign_extend(offset, 25);
    return true;
}

/* C.J, and C.JAL of RV32 */
static bool decode_riscv_compressed(const struct code *code, uint64_t *target)
{
    uint64_t half = fetch(code, 0, 2), function = bits(half, 15, 13);
    uint64_t offset = bits(half, 12, 12) << 11 | bits(half, 11, 11) << 4 | bits(half, 10, 9) << 8 |
                      bits(half, 8, 8) << 10 | bits(half, 7, 7) << 6 | bits(half, 6, 6) << 7 |
                      bits(half, 5, 3) << 1 | bits(half, 2, 2) << 5;
    *target = code->address + sign_extend(offset, 12);
    return bits(half, 1, 0) == 1 && (function == 5 || (function == 1 && !code->is_64_bit));
}

enum { RISCV_JAL = 0x6f, RISCV_JALR = 0x67, RISCV_AUIPC = 0x17 };

/* JAL, and AUIPC with JALR */
static bool decode_riscv(const struct code *code, unsigned *length, uint64_t *target)
{
    *length = bits(code->bytes[0], 1, 0) == 3 ? 4 : 2;
    if (*length == 2)
        return decode_riscv_compressed(code, target);
    uint64_t word = fetch(code, 0, 4), next = fetch(code, 4, 4);
    if (bits(word, 6, 0) == RISCV_JAL) {
        uint64_t offset = bits(word, 31, 31) << 20 | bits(word, 30, 21) << 1 |
                          bits(word, 20, 20) << 11 | bits(word, 19, 12) << 12;
        *target = code->address + sign_extend(offset, 21);
        return true;
    }
    *target = code->address + sign_extend(bits(word, 31, 12) << 12, 32) +
              sign_extend(bits(next, 31, 20), 12);
    return bits(word, 6, 0) == RISCV_AUIPC && bits(next, 6, 0) == RISCV_JALR &&
           bits(next, 19, 15) == bits(word, 11, 7);
}

static call_decoder *decoder_for(uint16_t machine, bool is_thumb)
{
    switch (machine) {
    case EM_386:
    case EM_X86_64:
        return decode_x86;
    case EM_AARCH64:
        return decode_aarch64;
    case EM_ARM:
        return is_thumb ? decode_thumb : decode_arm;
    case EM_RISCV:
        return decode_riscv;
    default:
        return NULL;
    }
}

static struct code code_at(const struct object *object, uint64_t address, uint64_t size)
{
    const uint8_t *bytes = object_code_bytes(object, address, size);
    return (struct code){bytes, address, bytes ? size : 0, object->big_endian_code,
                         object->target.word_size == 8};
}

static void advance(struct code *code, uint64_t length)
{
    length = MIN(length, code->left);
    code->bytes += length;
    code->address += length;
    code->left -= length;
}

static uint64_t wrap_address(const struct code *code, uint64_t address)
{
    return code->is_64_bit ? address : address & UINT32_MAX;
}

bool instructions_direct_calls(const struct object *object, const struct symbol *function,
                               GArray *calls)
{
    call_decoder *decode = decoder_for(object->machine, function->is_thumb);
    if (!decode)
        return false;
    struct code code = code_at(object, function->address, function->end - function->address);
    for (unsigned length; code.left; advance(&code, length)) {
        struct direct_call call = {.site = code.address};
        if (!decode(&code, &length, &call.target))
            continue;
        call.target = wrap_address(&code, call.target);
        g_array_append_val(calls, call);
    }
    return true;
}

/* Each of these tells what kind of call `code` is, if it is exactly one call. */
typedef enum call_kind call_matcher(const struct code *code, uint64_t *target);

/* CALL with a displacement, or with a ModRM operand. */
static enum call_kind match_x86(const struct code *code, uint64_t *target)
{
    unsigned length;
    if (code->left == 5 && decode_x86(code, &length, target))
        return CALL_DIRECT;
    uint64_t operand = fetch(code, 1, 1), mode = bits(operand, 7, 6), base = bits(operand, 2, 0);
    bool has_index = mode != 3 && base == 4;
    if (has_index)
        base = bits(fetch(code, 2, 1), 2, 0);
    unsigned displacement = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
    bool is_call = code->bytes[0] == 0xff && bits(operand, 5, 3) == 2;
    return is_call && code->left == 2 + has_index + displacement ? CALL_INDIRECT : CALL_NONE;
}

/* BL, and BLR with or without authentication. */
static enum call_kind match_aarch64(const struct code *code, uint64_t *target)
{
    unsigned length;
    uint64_t word = fetch(code, 0, 4);
    if (decode_aarch64(code, &length, target) && bits(word, 31, 31))
        return CALL_DIRECT;
    return bits(word, 31, 25) == 0x6b && bits(word, 23, 21) == 1 ? CALL_INDIRECT : CALL_NONE;
}

/* BL and BLX, or `mov lr, pc` and the jump after it, as before ARMv5. */
static enum call_kind match_arm(const struct code *code, uint64_t *target)
{
    unsigned length;
    uint64_t word = fetch(code, 0, 4);
    if (code->left == 8)
        return bits(word, 27, 0) == 0x1a0e00f ? CALL_INDIRECT : CALL_NONE;
    if (decode_arm(code, &length, target) && (bits(word, 24, 24) || bits(word, 31, 28) == 15))
        return CALL_DIRECT;
    return bits(word, 27, 4) == 0x12fff3 ? CALL_INDIRECT : CALL_NONE;
}

/* BL and BLX. */
static enum call_kind match_thumb(const struct code *code, uint64_t *target)
{
    unsigned length;
    if (code->left == 2)
        return bits(fetch(code, 0, 2), 15, 7) == 0x8f ? CALL_INDIRECT : CALL_NONE;
    bool links = bits(fetch(code, 2, 2), 14, 14);
    return decode_thumb(code, &length, target) && length == 4 && links ? CALL_DIRECT : CALL_NONE;
}

/* JAL, JALR with or without AUIPC, C.JAL and C.JALR, where they keep the return address. */
static enum call_kind match_riscv(const struct code *code, uint64_t *target)
{
    unsigned length;
    if (code->left == 2) {
        uint64_t half = fetch(code, 0, 2);
        if (decode_riscv_compressed(code, target) && bits(half, 15, 13) == 1)
            return CALL_DIRECT;
        return (half & 0xf07f) == 0x9002 && bits(half, 11, 7) ? CALL_INDIRECT : CALL_NONE;
    }
    uint64_t last = fetch(code, (unsigned)code->left - 4, 4), opcode = bits(last, 6, 0);
    if (bits(last, 11, 7) == 0 || (opcode != RISCV_JAL && opcode != RISCV_JALR))
        return CALL_NONE;
    if (code->left == (opcode == RISCV_JAL ? 4 : 8) && decode_riscv(code, &length, target) &&
        bits(fetch(code, 0, 4), 6, 0) == (opcode == RISCV_JAL ? RISCV_JAL : RISCV_AUIPC))
        return CALL_DIRECT;
    return code->left == 4 && opcode == RISCV_JALR ? CALL_INDIRECT : CALL_NONE;
}

/* The lengths that a call can have, those of direct calls first. A zero ends the list. */
struct call_forms {
    call_matcher *match;
    uint8_t lengths[7];
};

static struct call_forms call_forms_of(uint16_t machine, bool is_thumb)
{
    switch (machine) {
    case EM_386:
    case EM_X86_64:
        return (struct call_forms){match_x86, {5, 2, 3, 4, 6, 7}};
    case EM_AARCH64:
        return (struct call_forms){match_aarch64, {4}};
    case EM_ARM:
        return is_thumb ? (struct call_forms){match_thumb, {4, 2}}
                        : (struct call_forms){match_arm, {4, 8}};
    case EM_RISCV:
        return (struct call_forms){match_riscv, {8, 4, 2}};
    default:
        return (struct call_forms){0};
    }
}

enum call_kind instructions_call_before(const struct object *object, uint64_t address,
                                        bool is_thumb, uint64_t *target)
{
    struct call_forms forms = call_forms_of(object->machine, is_thumb);
    enum call_kind found = CALL_UNKNOWN;
    for (const uint8_t *length = forms.lengths; *length; length++) {
        struct code code = code_at(object, address - *length, *length);
        if (!code.left)
            continue;
        enum call_kind kind = forms.match(&code, target);
        if (kind == CALL_DIRECT)
            *target = wrap_address(&code, *target);
        /* x86 bytes often read as a call by chance, but seldom as a call of any code. */
        bool is_chance =
            kind == CALL_DIRECT && forms.match == match_x86 && !object_code_at(object, *target);
        if (kind != CALL_NONE && !is_chance)
            return kind;
        found = CALL_NONE;
    }
    return found;
}

/* The length of the NOP or trap that ends these bytes, without any prefixes; or 0. */
static size_t x86_filler_before(const uint8_t *end, uint64_t size)
{
    static const struct {
        uint8_t length, bytes[8];
    } fillers[] = {
        {1, {0x90}},
        {1, {0xcc}},
        {3, {0x0f, 0x1f}},
        {4, {0x0f, 0x1f, 0x40}},
        {5, {0x0f, 0x1f, 0x44}},
        {7, {0x0f, 0x1f, 0x80}},
        {8, {0x0f, 0x1f, 0x84}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fillers); i++) {
        size_t length = fillers[i].length;
        if (length < size && memcmp(end - length, fillers[i].bytes, length) == 0)
            return length;
    }
    return 0;
}

uint64_t instructions_end_before_padding(const struct object *object, uint64_t start, uint64_t end)
{
    enum { MAX_PADDING = 63 };
    const uint8_t *bytes = object_code_bytes(object, start, end - start);
    if (!bytes || (object->machine != EM_X86_64 && object->machine != EM_386))
        return end;
    uint64_t size = end - start;
    for (size_t length; (length = x86_filler_before(bytes + size, size));) {
        size -= length;
        while (size > 1 && (bytes[size - 1] == 0x66 || bytes[size - 1] == 0x2e))
            size--;
        if (end - start - size > MAX_PADDING)
            return end;
    }
    /* A function made of nothing but NOPs is a delay, not padding. */
    return size > 1 || bytes[0] != 0x90 ? start + size : end;
}

/* LEA from %rip */
static void x86_64_addresses_taken(struct code code, GArray *addresses)
{
    for (; code.left >= 7; advance(&code, 1)) {
        if ((code.bytes[0] & 0xfb) != 0x48 || code.bytes[1] != 0x8d || (code.bytes[2] & 0xc7) != 5)
            continue;
        uint64_t address = code.address + 7 + sign_extend(fetch(&code, 3, 4), 32);
        g_array_append_val(addresses, address);
    }
}

/* ADRP, and later an ADD to its register */
static void aarch64_addresses_taken(struct code code, GArray *addresses)
{
    uint64_t pages[32] = {0};
    for (; code.left; advance(&code, 4)) {
        uint64_t word = fetch(&code, 0, 4);
        if ((word & 0x9f000000) == 0x90000000) {
            uint64_t distance = sign_extend(bits(word, 23, 5) << 2 | bits(word, 30, 29), 21);
            pages[bits(word, 4, 0)] = ((code.address >> 12) + distance) << 12;
        } else if ((word & 0xffc00000) == 0x91000000 && pages[bits(word, 9, 5)]) {
            uint64_t address = pages[bits(word, 9, 5)] + bits(word, 21, 10);
            g_array_append_val(addresses, address);
        }
    }
}

void instructions_addresses_taken(const struct object *object, uint64_t start, uint64_t size,
                                  GArray *addresses)
{
    if (object->machine == EM_X86_64)
        x86_64_addresses_taken(code_at(object, start, size), addresses);
    else if (object->machine == EM_AARCH64)
        aarch64_addresses_taken(code_at(object, start, size), addresses);
}
