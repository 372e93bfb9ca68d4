/* Decodes x86-64 with Zydis. */
#include "analyzer/plan/machine/machine.h"

#include <Zydis/Zydis.h>

enum {
    GS_PREFIX = 0x65,
    NOTRACK_PREFIX = 0x3e,
    RIP_OR_NO_BASE = 5,
    SIB_OR_RSP = 4,
    LONGEST_LOOK = 16, /* instructions */
};

/* A minimal decoder is faster, and gives no operands. */
static const ZydisDecoder *zydis(bool is_minimal)
{
    static ZydisDecoder decoders[2];
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        for (int i = 0; i < 2; i++) {
            ZydisDecoderInit(&decoders[i], ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
            ZydisDecoderEnableMode(&decoders[i], ZYDIS_DECODER_MODE_MINIMAL, (ZyanBool)i);
        }
        g_once_init_leave(&is_ready, 1);
    }
    return &decoders[is_minimal];
}

struct full_instruction {
    ZydisDecodedInstruction head;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static bool decode_fully(const struct plan_module *module, uint32_t offset, uint32_t end,
                         struct full_instruction *full)
{
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(zydis(false), plan_module_code(module, offset),
                                               end - offset, &full->head, full->operands));
}

static uint32_t within_module(const struct plan_module *module, uint64_t offset)
{
    return offset <= module->size ? (uint32_t)offset : NO_OFFSET;
}

static bool has_prefix(const ZydisDecodedInstruction *decoded, uint8_t prefix)
{
    for (unsigned i = 0; i < decoded->raw.prefix_count; i++)
        if (decoded->raw.prefixes[i].value == prefix)
            return true;
    return false;
}

static bool is_conditional_jump(const ZydisDecodedInstruction *decoded)
{
    return decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
           ((decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && decoded->opcode >> 4 == 7) ||
            (decoded->opcode_map == ZYDIS_OPCODE_MAP_0F && decoded->opcode >> 4 == 8));
}

static enum instruction_kind kind_of(const ZydisDecodedInstruction *decoded)
{
    bool is_relative = decoded->raw.imm[0].is_relative;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return is_relative ? INSTRUCTION_CALL : INSTRUCTION_INDIRECT_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return is_relative ? INSTRUCTION_JUMP : INSTRUCTION_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return INSTRUCTION_RETURN;
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_INT3:
        return INSTRUCTION_PADDING;
    case ZYDIS_MNEMONIC_ENDBR64:
        return INSTRUCTION_LANDING;
    default:
        return is_relative ? INSTRUCTION_CONDITIONAL_JUMP : INSTRUCTION_PLAIN;
    }
}

static bool is_based_on_rsp(const ZydisDecodedInstruction *decoded)
{
    return !decoded->raw.rex.B && decoded->raw.modrm.rm == SIB_OR_RSP &&
           (decoded->raw.modrm.mod == 3 || decoded->raw.sib.base == SIB_OR_RSP);
}

/* A handler for a trap may look up its address. The others cannot be written in another form. */
static bool is_unmovable(const ZydisDecodedInstruction *decoded, enum instruction_kind kind)
{
    bool changes_segment = decoded->raw.modrm.reg % 2;
    switch (kind) {
    case INSTRUCTION_CONDITIONAL_JUMP:
        return !is_conditional_jump(decoded);
    case INSTRUCTION_INDIRECT_CALL:
        return changes_segment || is_based_on_rsp(decoded);
    case INSTRUCTION_INDIRECT_JUMP:
        return changes_segment || (is_based_on_rsp(decoded) && decoded->raw.disp.value < 0);
    case INSTRUCTION_RETURN:
        return decoded->mnemonic != ZYDIS_MNEMONIC_RET;
    default:
        return decoded->mnemonic == ZYDIS_MNEMONIC_SYSCALL ||
               decoded->mnemonic == ZYDIS_MNEMONIC_INT3;
    }
}

static void find_reference(const struct plan_module *module, const ZydisDecodedInstruction *decoded,
                           struct instruction *instruction)
{
    const ZydisDecodedInstructionRaw *raw = &decoded->raw;
    bool is_lea = decoded->mnemonic == ZYDIS_MNEMONIC_LEA;
    uint64_t end = instruction->offset + decoded->length;
    if (raw->disp.size == 32 && raw->modrm.mod == 0 && raw->modrm.rm == RIP_OR_NO_BASE) {
        instruction->distance_at = raw->disp.offset;
        instruction->target = within_module(module, end + (uint64_t)raw->disp.value);
        instruction->reference = is_lea ? REFERENCE_ADDRESS : REFERENCE_LOAD;
        instruction->is_unmovable |= instruction->target == NO_OFFSET;
    }
    /* An instruction can store the address of a function in a variable. That matters more. */
    uint64_t constant = raw->imm[0].value.u - module->base;
    if (module->is_fixed && raw->imm[0].size >= 32 &&
        plan_range_holds(module->code.range, constant)) {
        instruction->target = (uint32_t)constant;
        instruction->reference = REFERENCE_ADDRESS;
    }
}

static bool decode(const struct plan_module *module, uint32_t offset, uint32_t end,
                   struct instruction *instruction)
{
    ZydisDecodedInstruction decoded;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
            zydis(true), NULL, plan_module_code(module, offset), end - offset, &decoded)))
        return false;
    enum instruction_kind kind = kind_of(&decoded);
    *instruction = (struct instruction){
        .offset = offset,
        .target = NO_OFFSET,
        .length = decoded.length,
        .kind = (uint8_t)kind,
        .is_unmovable = is_unmovable(&decoded, kind),
        .uses_counter_register = decoded.mnemonic == ZYDIS_MNEMONIC_WRGSBASE ||
                                 (has_prefix(&decoded, GS_PREFIX) && kind != INSTRUCTION_PADDING),
    };
    if (instruction_is_direct_branch(instruction)) {
        instruction->target =
            within_module(module, offset + decoded.length + decoded.raw.imm[0].value.u);
        instruction->is_unmovable |= instruction->target == NO_OFFSET;
        instruction->is_far = decoded.raw.imm[0].size == 32 && !instruction->is_unmovable;
    } else if (kind != INSTRUCTION_PADDING) {
        find_reference(module, &decoded, instruction);
        instruction->is_far =
            instruction->distance_at && decoded.raw.modrm.reg % 2 == 0 &&
            (kind == INSTRUCTION_INDIRECT_CALL || kind == INSTRUCTION_INDIRECT_JUMP);
    }
    return true;
}

static ZydisRegister whole_register(ZydisRegister part)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
}

static bool writes_register(const struct full_instruction *full, ZydisRegister wanted)
{
    for (unsigned i = 0; i < full->head.operand_count; i++) {
        const ZydisDecodedOperand *operand = &full->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            whole_register(operand->reg.value) == wanted)
            return true;
    }
    return false;
}

/* In a fixed module, a jump table holds pointers, as a table of functions does. */
static struct branch_source source_in_memory(const struct plan_module *module,
                                             const struct instruction *load,
                                             const ZydisDecodedOperandMem *memory)
{
    struct branch_source source = {SOURCE_MEMORY, NO_OFFSET, .loaded_at = load->offset};
    if (memory->base == ZYDIS_REGISTER_RIP) {
        source.offset = load->target;
    } else if (module->is_fixed && memory->base == ZYDIS_REGISTER_NONE && memory->scale == 8) {
        source.kind = SOURCE_TABLE;
        source.offset = within_module(module, (uint64_t)memory->disp.value - module->base);
    }
    return source;
}

/* The last instruction before `at` that writes a register, or NULL if the flow is not plain. */
static const struct instruction *find_writer(const struct plan_module *module,
                                             const struct instruction *function,
                                             const struct instruction *at, ZydisRegister wanted,
                                             struct full_instruction *full)
{
    for (int i = 0; i < LONGEST_LOOK && at > function; i++) {
        at--;
        if (instruction_ends_flow(at) || instruction_is_call(at) ||
            !decode_fully(module, at->offset, at->offset + at->length, full))
            break;
        if (writes_register(full, wanted))
            return at;
    }
    return NULL;
}

static struct branch_source source_of_register(const struct plan_module *module,
                                               const struct instruction *function,
                                               const struct instruction *branch,
                                               ZydisRegister wanted)
{
    struct full_instruction full;
    const struct instruction *writer = find_writer(module, function, branch, wanted, &full);
    ZydisMnemonic mnemonic = writer ? full.head.mnemonic : ZYDIS_MNEMONIC_INVALID;
    if (mnemonic == ZYDIS_MNEMONIC_MOV && full.operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY)
        return source_in_memory(module, writer, &full.operands[1].mem);
    bool is_sum = mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB ||
                  (mnemonic == ZYDIS_MNEMONIC_LEA && !writer->distance_at);
    return (struct branch_source){is_sum ? SOURCE_TABLE : SOURCE_UNKNOWN, NO_OFFSET,
                                  .loaded_at = branch->offset};
}

static uint32_t find_second_argument(const struct plan_module *module,
                                     const struct instruction *function,
                                     const struct instruction *call)
{
    struct full_instruction full;
    const struct instruction *writer =
        find_writer(module, function, call, ZYDIS_REGISTER_RSI, &full);
    while (writer && full.head.mnemonic == ZYDIS_MNEMONIC_MOV &&
           full.operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER)
        writer = find_writer(module, function, writer, whole_register(full.operands[1].reg.value),
                             &full);
    return writer && writer->reference == REFERENCE_ADDRESS ? writer->target : NO_OFFSET;
}

static struct branch_source find_source(const struct plan_module *module,
                                        const struct instruction *function,
                                        const struct instruction *branch)
{
    struct full_instruction full;
    if (branch->kind == INSTRUCTION_INDIRECT_CALL)
        return (struct branch_source){SOURCE_MEMORY, branch->is_far ? branch->target : NO_OFFSET,
                                      .loaded_at = branch->offset};
    if (!decode_fully(module, branch->offset, branch->offset + branch->length, &full))
        return (struct branch_source){SOURCE_UNKNOWN, NO_OFFSET, .loaded_at = branch->offset};
    struct branch_source source =
        full.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY
            ? source_in_memory(module, branch, &full.operands[0].mem)
            : source_of_register(module, function, branch, full.operands[0].reg.value);
    if (source.kind == SOURCE_UNKNOWN && has_prefix(&full.head, NOTRACK_PREFIX))
        source.kind = SOURCE_TABLE;
    return source;
}

/* Takes each byte in turn for the opcode of a call or jump, or for an operand relative to RIP. */
static void guess_targets(const struct plan_module *module, struct plan_range range,
                          GArray *offsets)
{
    enum { CALL = 0xe8, JUMP = 0xe9, LEA = 0x8d, ESCAPE = 0x0f, MOD_AND_RM = 0xc7 };
    for (uint32_t at = range.start; at + 5 <= range.end; at++) {
        const uint8_t *code = plan_module_code(module, at);
        uint8_t before = at > range.start ? code[-1] : 0;
        uint32_t value = (uint32_t)gmon_load_uint(code + 1, 4, false);
        uint32_t relative = at + 5 + value, absolute = (uint32_t)(value - module->base);
        if (code[0] == CALL || code[0] == JUMP || (before == ESCAPE && code[0] >> 4 == 8) ||
            (before == LEA && (code[0] & MOD_AND_RM) == RIP_OR_NO_BASE))
            g_array_append_val(offsets, relative);
        if (module->is_fixed && plan_range_holds(module->code.range, absolute))
            g_array_append_val(offsets, absolute);
    }
}

static uint32_t find_slot(const struct plan_module *module, uint32_t stub)
{
    struct instruction next;
    for (int i = 0; i < 3 && decode(module, stub, module->code.range.end, &next); i++) {
        if (instruction_ends_flow(&next))
            return next.kind == INSTRUCTION_INDIRECT_JUMP ? next.target : NO_OFFSET;
        stub += next.length;
    }
    return NO_OFFSET;
}

static bool reads_flags(const struct plan_module *module, struct plan_range range)
{
    const ZydisAccessedFlagsMask status = ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF |
                                          ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF;
    ZydisDecodedInstruction decoded;
    for (int i = 0; i < LONGEST_LOOK; i++, range.start += decoded.length) {
        if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(zydis(false), NULL,
                                                        plan_module_code(module, range.start),
                                                        range.end - range.start, &decoded)))
            break;
        const ZydisAccessedFlags *flags = decoded.cpu_flags;
        if (flags->tested & status)
            return true;
        if ((flags->modified | flags->set_0 | flags->undefined) & status ||
            kind_of(&decoded) >= INSTRUCTION_CALL)
            break;
    }
    return false;
}

const struct decoder x86_64_decoder = {
    .decode = decode,
    .find_source = find_source,
    .find_second_argument = find_second_argument,
    .guess_targets = guess_targets,
    .find_slot = find_slot,
    .reads_flags = reads_flags,
    .has_relative_tables = true,
};
