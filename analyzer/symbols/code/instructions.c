#include "analyzer/symbols/code/instructions.h"

#include "analyzer/symbols/image/image_private.h"

/* Code from one instruction to the end of its function. */
struct code {
    const uint8_t *bytes;
    uint64_t address, left;
    bool big_endian, is_64_bit;
};

/* Sets `length`, and for a direct call or jump also `target`. */
typedef bool call_decoder(const struct code *code, unsigned *length, uint64_t *target);

/* Zero past the end, which is a call on no machine. */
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

static uint64_t sign_extend(uint64_t value, unsigned width)
{
    uint64_t sign = UINT64_C(1) << (width - 1);
    return (value ^ sign) - sign;
}

/* Every byte is tried: chance seldom yields the exact start of a function. */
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

/* JAL, and AUIPC with JALR */
static bool decode_riscv(const struct code *code, unsigned *length, uint64_t *target)
{
    enum { JAL = 0x6f, JALR = 0x67, AUIPC = 0x17 };
    *length = bits(code->bytes[0], 1, 0) == 3 ? 4 : 2;
    if (*length == 2)
        return decode_riscv_compressed(code, target);
    uint64_t word = fetch(code, 0, 4), next = fetch(code, 4, 4);
    if (bits(word, 6, 0) == JAL) {
        uint64_t offset = bits(word, 31, 31) << 20 | bits(word, 30, 21) << 1 |
                          bits(word, 20, 20) << 11 | bits(word, 19, 12) << 12;
        *target = code->address + sign_extend(offset, 21);
        return true;
    }
    *target = code->address + sign_extend(bits(word, 31, 12) << 12, 32) +
              sign_extend(bits(next, 31, 20), 12);
    return bits(word, 6, 0) == AUIPC && bits(next, 6, 0) == JALR &&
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

/* Of these machines, only ARM before version 6 stores instructions big-endian. */
static bool has_big_endian_code(const struct image *image)
{
    GElf_Ehdr header;
    return image->machine == EM_ARM && image->target.big_endian &&
           gelf_getehdr(image->internal->file->elf, &header) && !(header.e_flags & EF_ARM_BE8);
}

static struct code code_at(const struct image *image, uint64_t address, uint64_t size)
{
    const uint8_t *bytes = image_code_bytes(image, address, size);
    return (struct code){bytes, address, bytes ? size : 0, has_big_endian_code(image),
                         image->target.word_size == 8};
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

bool image_direct_calls(const struct image *image, uint32_t symbol, GArray *calls)
{
    const struct symbol *caller = &image->symbols[symbol];
    call_decoder *decode = decoder_for(image->machine, caller->is_thumb);
    if (!decode)
        return false;
    struct code code = code_at(image, caller->address, caller->end - caller->address);
    for (unsigned length; code.left; advance(&code, length)) {
        struct direct_call call = {.site = code.address};
        if (!decode(&code, &length, &call.target))
            continue;
        call.target = wrap_address(&code, call.target);
        uint32_t callee = image_symbol_at(image, call.target);
        if (callee != GMON_NONE && image->symbols[callee].address == call.target)
            g_array_append_val(calls, call);
    }
    return true;
}

static enum call_kind x86_call_before(const struct image *image, uint64_t address, uint64_t *target)
{
    struct code direct = code_at(image, address - 5, 5);
    unsigned length;
    if (!direct.left)
        return CALL_UNKNOWN;
    if (decode_x86(&direct, &length, target)) {
        *target = wrap_address(&direct, *target);
        if (image_code_at(image, *target))
            return CALL_DIRECT;
    }
    for (length = 2; length <= 7; length++) {
        const uint8_t *bytes = image_code_bytes(image, address - length, 2);
        if (bytes && bytes[0] == 0xff && bits(bytes[1], 5, 3) == 2)
            return CALL_INDIRECT;
    }
    return CALL_NONE;
}

static enum call_kind aarch64_call_before(const struct image *image, uint64_t address,
                                          uint64_t *target)
{
    struct code code = code_at(image, address - 4, 4);
    unsigned length;
    if (!code.left)
        return CALL_UNKNOWN;
    uint64_t word = fetch(&code, 0, 4);
    if (decode_aarch64(&code, &length, target) && bits(word, 31, 31))
        return CALL_DIRECT;
    bool is_blr = bits(word, 31, 25) == 0x6b && bits(word, 23, 21) == 1;
    return is_blr ? CALL_INDIRECT : CALL_NONE;
}

enum call_kind instructions_call_before(const struct image *image, uint64_t address,
                                        uint64_t *target)
{
    if (image->machine == EM_X86_64 || image->machine == EM_386)
        return x86_call_before(image, address, target);
    return image->machine == EM_AARCH64 ? aarch64_call_before(image, address, target)
                                        : CALL_UNKNOWN;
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

uint64_t instructions_end_before_padding(const struct image *image, uint64_t start, uint64_t end)
{
    enum { MAX_PADDING = 63 };
    const uint8_t *bytes = image_code_bytes(image, start, end - start);
    if (!bytes || (image->machine != EM_X86_64 && image->machine != EM_386))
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

void instructions_addresses_taken(const struct image *image, uint64_t start, uint64_t size,
                                  GArray *addresses)
{
    if (image->machine == EM_X86_64)
        x86_64_addresses_taken(code_at(image, start, size), addresses);
    else if (image->machine == EM_AARCH64)
        aarch64_addresses_taken(code_at(image, start, size), addresses);
}
