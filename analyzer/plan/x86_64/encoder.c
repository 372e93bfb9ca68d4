/* Writes stubs for x86-64. A thread's counters are at its GS base, so counting takes no register.
 * At a call or a tail call nothing below the stack pointer is live, and stubs keep values there. */
#include "analyzer/plan/machine/machine.h"

enum {
    NOP = 0x90,
    TRAP = 0xcc,
    CALL = 0xe8,
    JUMP = 0xe9,
    NEAR_JUMP = 0xeb,
    NEAR_CONDITIONAL_JUMP = 0x70,
    BRANCH_GROUP = 0xff,
    REX = 0x40,
    WORD = 4,
    JUMP_SIZE = 5,
    STUB_ALIGNMENT = 16,
    REG_FIELD = 0x38,
};

#define ADD(assembler, ...)                                                                        \
    assembler_add(assembler, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

/* The encodings of the instructions that stubs use. Those that end in RIP take a distance. */
#define INC_GS 0x65, 0x48, 0xff, 0x04, 0x25
#define STORE_R11(offset) 0x4c, 0x89, 0x5c, 0x24, (uint8_t)(offset)
#define LOAD_R11(offset) 0x4c, 0x8b, 0x5c, 0x24, (uint8_t)(offset)
#define COMPARE_R11_GS 0x65, 0x4c, 0x39, 0x1c, 0x25
#define STORE_BYTE(offset, value) 0xc6, 0x44, 0x24, (uint8_t)(offset), (uint8_t)(value)
#define COMPARE_BYTE(offset, value) 0x80, 0x7c, 0x24, (uint8_t)(offset), (uint8_t)(value)
#define PUSH_R11 0x41, 0x53
#define NOT_R11 0x49, 0xf7, 0xd3
#define LEA_R11_RIP 0x4c, 0x8d, 0x1d
#define LOAD_R11_RIP 0x4c, 0x8b, 0x1d
#define COMPARE_R11_RIP 0x4c, 0x3b, 0x1d
#define CALL_THROUGH_RIP 0xff, 0x15
#define JUMP_THROUGH_RIP 0xff, 0x25
#define SKIP_UNLESS_EQUAL(size) 0x75, size

static struct destination in_module(uint32_t offset)
{
    return (struct destination){IN_MODULE, offset};
}

static struct destination cell(size_t offset)
{
    return (struct destination){IN_STUB_AREA, (uint32_t)offset};
}

/* Adds the distance to `to` from the end of this word. */
static void add_distance(struct assembler *assembler, struct destination to)
{
    if (to.area == IN_MODULE)
        assembler_relocate_next(assembler, ARCPROF_PLAN_STUB_BRANCHES);
    assembler_add_word(assembler, to.offset - (assembler_here(assembler) + WORD));
}

static void align(struct assembler *assembler)
{
    while (assembler_here(assembler) % STUB_ALIGNMENT != 0)
        ADD(assembler, TRAP);
}

static void jump(struct assembler *assembler, struct destination to)
{
    ADD(assembler, JUMP);
    add_distance(assembler, to);
}

static void add_counter(struct assembler *assembler, uint32_t counter, size_t offset)
{
    assembler_relocate_next(assembler, ARCPROF_PLAN_STUB_COUNTERS);
    assembler_add_word(assembler, (uint32_t)(counter * sizeof(uint64_t) + offset));
}

static void count_site(struct assembler *assembler, uint32_t counter)
{
    assembler_set_origin(assembler, ARCPROF_ORIGIN_FRAMELESS);
    ADD(assembler, INC_GS);
    add_counter(assembler, counter, 0);
}

static void jump_back_if(struct assembler *assembler, uint8_t condition, uint32_t target)
{
    ADD(assembler, NEAR_CONDITIONAL_JUMP | condition,
        (uint8_t)(target - (assembler_here(assembler) + 2)));
}

static void end_near_jump(struct assembler *assembler, uint32_t begun_at)
{
    *assembler_at(assembler, begun_at + 1) = (uint8_t)(assembler_here(assembler) - (begun_at + 2));
}

/* The call of the hook, which restores r11, lies before the stub. So the cached caller takes no
 * branch. */
static uint32_t count_entry(struct assembler *assembler, uint32_t function, uint32_t cache)
{
    enum { EQUAL = 4, NOT_EQUAL = 5 };
    uint32_t other_caller = assembler_here(assembler);
    assembler_set_origin(assembler, ARCPROF_ORIGIN_FRAMELESS);
    ADD(assembler, LEA_R11_RIP);
    add_distance(assembler, in_module(function));
    ADD(assembler, CALL_THROUGH_RIP);
    add_distance(assembler, cell(offsetof(struct arcprof_cells, count_entry)));
    uint32_t skip = assembler_here(assembler);
    ADD(assembler, NEAR_JUMP, 0);
    align(assembler);

    uint32_t start = assembler_here(assembler);
    ADD(assembler, STORE_R11(ARCPROF_SAVED_R11), LOAD_R11(0), COMPARE_R11_GS);
    add_counter(assembler, cache, offsetof(struct arcprof_caller_cache, return_address));
    jump_back_if(assembler, NOT_EQUAL, other_caller);
    ADD(assembler, COMPARE_BYTE(ARCPROF_NOTE_FLAG, ARCPROF_NOTE_TAG));
    jump_back_if(assembler, EQUAL, other_caller);
    ADD(assembler, LOAD_R11(ARCPROF_SAVED_R11), INC_GS);
    add_counter(assembler, cache, offsetof(struct arcprof_caller_cache, count));
    end_near_jump(assembler, skip);
    return start;
}

/* A call to another module may change r11, as the loader's lazy binding does. */
static void call_import(struct assembler *assembler, uint32_t slot, uint32_t import)
{
    uint32_t own = import_cell_offset(import);
    assembler_set_origin(assembler, ARCPROF_ORIGIN_FRAMELESS);
    ADD(assembler, LOAD_R11_RIP);
    add_distance(assembler, in_module(slot));
    ADD(assembler, COMPARE_R11_RIP);
    add_distance(assembler, cell(own + offsetof(struct arcprof_import_cell, expected)));
    ADD(assembler, SKIP_UNLESS_EQUAL(2 + WORD), JUMP_THROUGH_RIP);
    add_distance(assembler, cell(own + offsetof(struct arcprof_import_cell, destination)));
    ADD(assembler, LEA_R11_RIP);
    add_distance(assembler, cell(own));
    ADD(assembler, JUMP_THROUGH_RIP);
    add_distance(assembler, cell(offsetof(struct arcprof_cells, bind_import)));
}

/* Copies an instruction from its byte `first` on. A distance in it is made to lead where it did. */
static void copy_from(struct assembler *assembler, const struct instruction *instruction,
                      unsigned first)
{
    const uint8_t *code = plan_module_code(assembler->module, instruction->offset);
    unsigned at = instruction->distance_at;
    if (at) {
        assembler_add(assembler, code + first, at - first);
        uint32_t distance = (uint32_t)gmon_load_uint(code + at, WORD, false);
        add_distance(assembler, in_module(instruction->offset + at + WORD + distance));
        first = at + WORD;
    }
    assembler_add(assembler, code + first, instruction->length - first);
}

static void move(struct assembler *assembler, const struct instruction *instruction)
{
    copy_from(assembler, instruction, 0);
}

/* Writes another instruction with the operand of an indirect branch. `rex` and `reg` are bits for
 * its REX prefix and its ModRM byte. */
static void use_operand(struct assembler *assembler, const struct instruction *branch, uint8_t rex,
                        uint8_t opcode, uint8_t reg)
{
    enum { FS_PREFIX = 0x64, ADDRESS_SIZE_PREFIX = 0x67, INDEX_AND_BASE = 3 };
    const uint8_t *code = plan_module_code(assembler->module, branch->offset);
    unsigned at = 0;
    for (; code[at] != BRANCH_GROUP; at++) {
        if (code[at] == FS_PREFIX || code[at] == ADDRESS_SIZE_PREFIX)
            ADD(assembler, code[at]);
        else if (code[at] >> 4 == REX >> 4 && code[at + 1] == BRANCH_GROUP)
            rex |= code[at] & INDEX_AND_BASE;
    }
    ADD(assembler, REX | rex, opcode, (uint8_t)((code[at + 1] & ~REG_FIELD) | reg << 3));
    copy_from(assembler, branch, at + 2);
}

static void jump_with_note(struct assembler *assembler, const struct instruction *branch)
{
    enum { WIDE_AND_HIGH_REGISTER = 0x0c, LOAD = 0x8b, R11 = 3 };
    ADD(assembler, STORE_R11(ARCPROF_SAVED_R11));
    use_operand(assembler, branch, WIDE_AND_HIGH_REGISTER, LOAD, R11);
    assembler_set_origin(assembler, ARCPROF_ORIGIN_FRAMELESS);
    ADD(assembler, NOT_R11, STORE_R11(ARCPROF_NOTE_CALLEE), LEA_R11_RIP);
    add_distance(assembler, in_module(branch->offset + branch->length));
    ADD(assembler, STORE_R11(ARCPROF_NOTE_CALLER), STORE_BYTE(ARCPROF_NOTE_FLAG, ARCPROF_NOTE_TAG),
        LOAD_R11(ARCPROF_SAVED_R11));
    move(assembler, branch);
}

static void begin_call(struct assembler *assembler, const struct instruction *call)
{
    ADD(assembler, STORE_R11(ARCPROF_SAVED_R11), LEA_R11_RIP);
    add_distance(assembler, in_module(call->offset + call->length));
    ADD(assembler, PUSH_R11);
    assembler_set_origin(assembler, ARCPROF_ORIGIN_FRAMELESS);
    ADD(assembler, LOAD_R11(ARCPROF_SAVED_R11 + 8));
}

static void end_indirect_call(struct assembler *assembler, const struct instruction *call)
{
    enum { JUMP_IN_GROUP = 4 };
    use_operand(assembler, call, 0, BRANCH_GROUP, JUMP_IN_GROUP);
}

/* The low bits of the opcode are the condition, and the lowest inverts it. */
static void begin_condition(struct assembler *assembler, const struct instruction *branch)
{
    const uint8_t *end = plan_module_code(assembler->module, branch->offset) + branch->length;
    uint8_t opcode = end[branch->is_far ? -1 - WORD : -2];
    ADD(assembler, NEAR_CONDITIONAL_JUMP | ((opcode & 0xf) ^ 1), 0);
}

static void patch_byte(struct assembler *assembler, uint32_t offset, uint8_t value)
{
    assembler_patch(assembler, ARCPROF_PLAN_BYTE_PATCHES, offset, value);
}

static void patch_distance(struct assembler *assembler, uint32_t end, uint32_t stub)
{
    assembler_patch(assembler, ARCPROF_PLAN_BRANCH_PATCHES, end - WORD, stub - end);
}

/* A branch through the GOT becomes a direct one that ends at the same address. */
static void redirect(struct assembler *assembler, const struct instruction *branch, uint32_t stub)
{
    uint32_t end = branch->offset + branch->length;
    if (!instruction_is_direct_branch(branch)) {
        for (uint32_t offset = branch->offset; offset < end - JUMP_SIZE; offset++)
            patch_byte(assembler, offset, NOP);
        patch_byte(assembler, end - JUMP_SIZE, instruction_is_call(branch) ? CALL : JUMP);
    }
    patch_distance(assembler, end, stub);
}

static void patch_jump(struct assembler *assembler, uint32_t offset, uint32_t stub)
{
    patch_byte(assembler, offset, JUMP);
    patch_distance(assembler, offset + JUMP_SIZE, stub);
}

static void patch_near_jump(struct assembler *assembler, uint32_t offset, uint32_t target)
{
    patch_byte(assembler, offset, NEAR_JUMP);
    patch_byte(assembler, offset + 1, (uint8_t)(target - (offset + 2)));
}

const struct encoder x86_64_encoder = {
    .page_size = 4096,
    .jump_size = JUMP_SIZE,
    .near_jump_size = 2,
    .has_caller_caches = true,
    .begin = align,
    .align = align,
    .count_site = count_site,
    .count_entry = count_entry,
    .call_import = call_import,
    .jump_with_note = jump_with_note,
    .jump = jump,
    .move = move,
    .begin_call = begin_call,
    .end_indirect_call = end_indirect_call,
    .begin_condition = begin_condition,
    .end_condition = end_near_jump,
    .redirect = redirect,
    .patch_jump = patch_jump,
    .patch_near_jump = patch_near_jump,
};
