/* Writes stubs for AArch64. They leave the counting to the runtime's hooks, which preserve the
 * flags too. A stub calls a hook with a frame that holds x16, x30 and x17, and with its argument in
 * x16. */
#include "analyzer/plan/aarch64/fields.h"
#include "analyzer/plan/machine/machine.h"

enum { X16 = 16, X17 = 17, BRANCH_BITS = 26, LOW_BITS = (1 << PAGE_BITS) - 1 };

#define B 0x14000000U
#define BL 0x94000000U
#define B_NE(words) (0x54000001U | (words) << 5)
#define BR(reg) (0xd61f0000U | (reg) << 5)
#define ADRP(reg) (0x90000000U | (reg))
#define ADD(reg, low) (0x91000000U | (low) << 10 | (reg) << 5 | (reg))
#define LOAD(reg, base, low) (0xf9400000U | (low) / 8 << 10 | (base) << 5 | (reg))
#define MOVE(reg, from) (0xaa0003e0U | (from) << 16 | (reg))
#define MOVZ(reg, value) (0xd2800000U | (value) << 5 | (reg))
#define MOVK(reg, value, shift) (0xf2800000U | (shift) / 16 << 21 | (value) << 5 | (reg))
#define COMPARE_X16_X17 0xeb11021fU
#define ADD_X17_TO_X16 0x8b110210U
#define PUSH_FRAME 0xa9be7bf0U /* stp x16, x30, [sp, -32]! */
#define POP_FRAME 0xa8c27bf0U  /* ldp x16, x30, [sp], 32 */
#define SAVE_X17 0xf9000bf1U   /* str x17, [sp, 16] */

/* The shared veneers, in words from the start of the stubs. */
enum { ENTRY_VENEER = 0, SITE_VENEER = 4 };

static struct destination cell(size_t offset)
{
    return (struct destination){IN_STUB_AREA, (uint32_t)offset};
}

static uint32_t branch_distance(uint32_t from, uint32_t to)
{
    return field((to - from) / INSTRUCTION_SIZE, 0, BRANCH_BITS);
}

static void branch(struct assembler *assembler, uint32_t opcode, struct destination to)
{
    if (to.area == IN_MODULE)
        assembler_relocate_next(assembler, ARCPROF_PLAN_STUB_BRANCHES);
    assembler_add_word(assembler, opcode | branch_distance(assembler_here(assembler), to.offset));
}

static void jump(struct assembler *assembler, struct destination to)
{
    branch(assembler, B, to);
}

static void load_page(struct assembler *assembler, uint32_t reg, struct destination to)
{
    uint32_t pages = (to.offset >> PAGE_BITS) - (assembler_here(assembler) >> PAGE_BITS);
    if (to.area == IN_MODULE)
        assembler_relocate_next(assembler, ARCPROF_PLAN_STUB_PAGES);
    assembler_add_word(assembler, ADRP(reg) | field(pages, 0, 2) << 29 | field(pages, 2, 19) << 5);
}

static void load_address(struct assembler *assembler, uint32_t reg, struct destination to)
{
    load_page(assembler, reg, to);
    assembler_add_word(assembler, ADD(reg, to.offset & LOW_BITS));
}

static void load_from(struct assembler *assembler, uint32_t reg, struct destination from)
{
    load_page(assembler, reg, from);
    assembler_add_word(assembler, LOAD(reg, reg, from.offset & LOW_BITS));
}

static void jump_to_hook(struct assembler *assembler, size_t hook)
{
    load_from(assembler, X17, cell(hook));
    assembler_add_word(assembler, BR(X17));
}

/* The hooks restore x17. */
static void begin(struct assembler *assembler)
{
    assembler_set_origin(assembler, ARCPROF_ORIGIN_FRAMED);
    assembler_add_word(assembler, SAVE_X17);
    jump_to_hook(assembler, offsetof(struct arcprof_cells, count_entry));
    assembler_add_word(assembler, SAVE_X17);
    load_from(assembler, X17, cell(offsetof(struct arcprof_cells, first_counter)));
    assembler_add_word(assembler, ADD_X17_TO_X16);
    jump_to_hook(assembler, offsetof(struct arcprof_cells, count_site));
}

static void align(struct assembler *assembler)
{
    (void)assembler;
}

static void push_frame(struct assembler *assembler)
{
    assembler_set_origin(assembler, ARCPROF_ORIGIN_FRAMELESS);
    assembler_add_word(assembler, PUSH_FRAME);
    assembler_set_origin(assembler, ARCPROF_ORIGIN_FRAMED);
}

static void call_and_pop_frame(struct assembler *assembler, uint32_t veneer)
{
    branch(assembler, BL, cell(assembler->cells_size + veneer * INSTRUCTION_SIZE));
    assembler_add_word(assembler, POP_FRAME);
    assembler_set_origin(assembler, ARCPROF_ORIGIN_FRAMELESS);
}

static void count_site(struct assembler *assembler, uint32_t counter)
{
    push_frame(assembler);
    assembler_add_word(assembler, MOVZ(X16, counter & 0xffff));
    if (counter >> 16)
        assembler_add_word(assembler, MOVK(X16, counter >> 16, 16));
    call_and_pop_frame(assembler, SITE_VENEER);
}

static uint32_t count_entry(struct assembler *assembler, uint32_t function, uint32_t cache)
{
    (void)cache;
    uint32_t start = assembler_here(assembler);
    push_frame(assembler);
    load_address(assembler, X16, (struct destination){IN_MODULE, function});
    call_and_pop_frame(assembler, ENTRY_VENEER);
    return start;
}

/* A call to another module may change x16 and x17, as every PLT stub does. */
static void call_import(struct assembler *assembler, uint32_t slot, uint32_t import)
{
    uint32_t own = import_cell_offset(import);
    assembler_set_origin(assembler, ARCPROF_ORIGIN_FRAMELESS);
    load_from(assembler, X17, (struct destination){IN_MODULE, slot});
    load_from(assembler, X16, cell(own + offsetof(struct arcprof_import_cell, expected)));
    assembler_add_word(assembler, COMPARE_X16_X17);
    assembler_add_word(assembler, B_NE(4));
    load_from(assembler, X17, cell(own + offsetof(struct arcprof_import_cell, destination)));
    assembler_add_word(assembler, BR(X17));
    load_address(assembler, X16, cell(own));
    jump_to_hook(assembler, offsetof(struct arcprof_cells, bind_import));
}

static void jump_with_note(struct assembler *assembler, const struct instruction *jump)
{
    assembler_set_origin(assembler, ARCPROF_ORIGIN_FRAMELESS);
    assembler_add_word(assembler,
                       MOVE(X16, base_register(word_at(assembler->module, jump->offset))));
    load_address(assembler, X17, (struct destination){IN_MODULE, jump->offset + INSTRUCTION_SIZE});
    assembler_add_word(assembler, MOVK(X17, ARCPROF_NOTE_TAG, 48));
    assembler_add_word(assembler, BR(X16));
}

static void move(struct assembler *assembler, const struct instruction *instruction)
{
    uint32_t word = word_at(assembler->module, instruction->offset);
    struct destination target = {IN_MODULE, instruction->target};
    if (IS_ADRP(word))
        load_page(assembler, result_register(word), target);
    else if (IS_ADR(word))
        load_address(assembler, result_register(word), target);
    else
        assembler_add_word(assembler, word);
}

/* Writes the opposite branch, with no distance yet. */
static void begin_condition(struct assembler *assembler, const struct instruction *jump)
{
    uint32_t word = word_at(assembler->module, jump->offset);
    uint32_t distance = ((1U << (IS_TBZ_OR_TBNZ(word) ? 14 : 19)) - 1) << 5;
    assembler_add_word(assembler, (word & ~distance) ^ (IS_B_COND(word) ? 1 : 1U << 24));
}

static void end_condition(struct assembler *assembler, uint32_t begun_at)
{
    uint32_t word;
    memcpy(&word, assembler_at(assembler, begun_at), sizeof word);
    word |= branch_distance(begun_at, assembler_here(assembler)) << 5;
    memcpy(assembler_at(assembler, begun_at), &word, sizeof word);
}

static void patch_jump(struct assembler *assembler, uint32_t offset, uint32_t stub)
{
    assembler_patch(assembler, ARCPROF_PLAN_BRANCH_PATCHES, offset,
                    B | branch_distance(offset, stub));
}

static void redirect(struct assembler *assembler, const struct instruction *site, uint32_t stub)
{
    assembler_patch(assembler, ARCPROF_PLAN_BRANCH_PATCHES, site->offset,
                    (instruction_is_call(site) ? BL : B) | branch_distance(site->offset, stub));
}

const struct encoder aarch64_encoder = {
    .page_size = 65536,
    .jump_size = INSTRUCTION_SIZE,
    .begin = begin,
    .align = align,
    .count_site = count_site,
    .count_entry = count_entry,
    .call_import = call_import,
    .jump_with_note = jump_with_note,
    .jump = jump,
    .move = move,
    .begin_condition = begin_condition,
    .end_condition = end_condition,
    .redirect = redirect,
    .patch_jump = patch_jump,
};
