/* Decodes AArch64. */
#include "analyzer/plan/aarch64/fields.h"
#include "analyzer/plan/machine/machine.h"

#define NOP 0xd503201f
#define IS_BTI(word) (((word) & 0xffffff3f) == 0xd503241f)
#define IS_SIGN_RETURN_ADDRESS(word) (((word) & 0xffffffbf) == 0xd503233f)
#define IS_BRK(word) (((word) & 0xffe0001f) == 0xd4200000)

enum { LONGEST_LOOK = 16 /* instructions */, MOST_PAGES = 64 };

static enum instruction_kind kind_of(uint32_t word)
{
    static const enum instruction_kind to_register[] = {INSTRUCTION_INDIRECT_JUMP,
                                                        INSTRUCTION_INDIRECT_CALL,
                                                        INSTRUCTION_RETURN, INSTRUCTION_RETURN};
    if (IS_B_OR_BL(word))
        return word >> 31 ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
    if (IS_B_COND(word) || IS_CBZ_OR_CBNZ(word) || IS_TBZ_OR_TBNZ(word))
        return INSTRUCTION_CONDITIONAL_JUMP;
    if (IS_BRANCH_TO_REGISTER(word))
        return to_register[field(word, 21, 2)];
    if (IS_BTI(word) || IS_SIGN_RETURN_ADDRESS(word))
        return INSTRUCTION_LANDING;
    if (IS_BRK(word))
        return INSTRUCTION_RETURN;
    return word == NOP || word == 0 ? INSTRUCTION_PADDING : INSTRUCTION_PLAIN;
}

/* The offset that an instruction holds the distance to. */
static uint64_t target_of(uint32_t word, uint32_t offset)
{
    if (IS_ADR(word))
        return offset + address_distance(word);
    if (IS_ADRP(word))
        return page_of_adrp(word, offset);
    unsigned low = IS_B_OR_BL(word) ? 0 : 5;
    unsigned width = IS_B_OR_BL(word) ? 26 : IS_TBZ_OR_TBNZ(word) ? 14 : 19;
    return offset + sign_extend(field(word, low, width), width) * INSTRUCTION_SIZE;
}

/* A call is never moved, since a function saves its link register before it makes one. */
static bool decode(const struct plan_module *module, uint32_t offset, uint32_t end,
                   struct instruction *instruction)
{
    if (offset % INSTRUCTION_SIZE != 0 || end - offset < INSTRUCTION_SIZE)
        return false;
    uint32_t word = word_at(module, offset);
    enum instruction_kind kind = kind_of(word);
    *instruction = (struct instruction){
        .offset = offset,
        .target = NO_OFFSET,
        .length = INSTRUCTION_SIZE,
        .kind = (uint8_t)kind,
        .reference = IS_ADR(word)            ? REFERENCE_ADDRESS
                     : IS_LOAD_LITERAL(word) ? REFERENCE_LOAD
                                             : REFERENCE_NONE,
        .is_far = IS_B_OR_BL(word) || IS_BR_OR_BLR(word),
        .is_unmovable = IS_LOAD_LITERAL(word) || IS_EXCLUSIVE(word) || IS_EXCEPTION(word) ||
                        word == 0 || (kind == INSTRUCTION_INDIRECT_JUMP && !IS_BR_OR_BLR(word)),
        .disturbs_hooks = IS_SCALABLE_VECTOR(word),
    };
    instruction->is_unmovable |= instruction_is_call(instruction);
    if (instruction_is_direct_branch(instruction) || instruction->reference || IS_ADRP(word)) {
        uint64_t target = target_of(word, offset);
        instruction->target = target <= module->size ? (uint32_t)target : NO_OFFSET;
        instruction->is_unmovable |= instruction->target == NO_OFFSET;
    }
    return true;
}

/* Errs toward yes: a load may write either of a pair, or its base. */
static bool may_write(uint32_t word, uint32_t reg)
{
    bool is_pair = IS_LOAD_OR_STORE(word) && !field(word, 28, 1);
    bool updates_base =
        IS_LOAD_OR_STORE(word) && (is_pair ? field(word, 23, 1) : !field(word, 24, 1));
    return result_register(word) == reg || (is_pair && field(word, 10, 5) == reg) ||
           (updates_base && base_register(word) == reg);
}

/* The last instruction before `at` that may write a register, or NULL if the flow is not plain. */
static const struct instruction *find_writer(const struct plan_module *module,
                                             const struct instruction *function,
                                             const struct instruction *at, uint32_t reg)
{
    for (int i = 0; i < LONGEST_LOOK && at > function; i++) {
        at--;
        if (instruction_ends_flow(at) || instruction_is_call(at))
            break;
        if (at->kind == INSTRUCTION_PLAIN && may_write(word_at(module, at->offset), reg))
            return at;
    }
    return NULL;
}

static struct branch_source source_of_load(const struct plan_module *module,
                                           const struct instruction *function,
                                           const struct instruction *load)
{
    uint32_t word = word_at(module, load->offset);
    const struct instruction *page = find_writer(module, function, load, base_register(word));
    if (IS_LOAD_WITH_OFFSET(word) && page && IS_ADRP(word_at(module, page->offset)) &&
        page->target != NO_OFFSET)
        return (struct branch_source){SOURCE_MEMORY, page->target + field(word, 10, 12) * 8,
                                      .loaded_at = page->offset};
    return (struct branch_source){SOURCE_MEMORY, NO_OFFSET, .loaded_at = load->offset};
}

/* Before version 15, Clang does not describe epilogues in the unwind table. After a call, SP may
 * also rise just to drop arguments, but the link register is then not restored. */
static bool follows_epilogue(const struct plan_module *module, const struct instruction *function,
                             const struct instruction *at)
{
    enum { LINK_REGISTER = 30, LONGEST_EPILOGUE = 2 * LONGEST_LOOK };
    bool raises_sp = false, restores_link = false;
    for (int i = 0; i < LONGEST_EPILOGUE && at > function && !instruction_ends_flow(--at); i++) {
        if (instruction_is_call(at))
            return raises_sp && restores_link;
        uint32_t word = word_at(module, at->offset);
        raises_sp |= IS_ADD_TO_SP(word) || IS_POP(word);
        restores_link |= IS_LOAD_FROM_SP(word) && may_write(word, LINK_REGISTER);
    }
    return raises_sp;
}

static struct branch_source source_of_register(const struct plan_module *module,
                                               const struct instruction *function,
                                               const struct instruction *branch)
{
    uint32_t reg = base_register(word_at(module, branch->offset));
    for (const struct instruction *at = branch; (at = find_writer(module, function, at, reg));) {
        uint32_t word = word_at(module, at->offset);
        if (IS_LOAD_OR_STORE(word) && result_register(word) == reg)
            return source_of_load(module, function, at);
        if (IS_ADD_REGISTER(word))
            return (struct branch_source){SOURCE_TABLE, NO_OFFSET, .loaded_at = at->offset};
        if (!IS_MOVE_REGISTER(word))
            break;
        reg = field(word, 16, 5);
    }
    return (struct branch_source){SOURCE_UNKNOWN, NO_OFFSET, .loaded_at = branch->offset};
}

static struct branch_source find_source(const struct plan_module *module,
                                        const struct instruction *function,
                                        const struct instruction *branch)
{
    struct branch_source source = source_of_register(module, function, branch);
    source.follows_epilogue =
        branch->kind == INSTRUCTION_INDIRECT_JUMP && follows_epilogue(module, function, branch);
    return source;
}

static uint32_t find_second_argument(const struct plan_module *module,
                                     const struct instruction *function,
                                     const struct instruction *call)
{
    const struct instruction *add = find_writer(module, function, call, 1);
    while (add && IS_MOVE_REGISTER(word_at(module, add->offset)))
        add = find_writer(module, function, add, field(word_at(module, add->offset), 16, 5));
    if (!add || !IS_ADD_IMMEDIATE(word_at(module, add->offset)))
        return add && add->reference == REFERENCE_ADDRESS ? add->target : NO_OFFSET;
    uint32_t word = word_at(module, add->offset);
    const struct instruction *page = find_writer(module, function, add, base_register(word));
    return page && IS_ADRP(word_at(module, page->offset)) && page->target != NO_OFFSET
               ? page->target + field(word, 10, 12)
               : NO_OFFSET;
}

/* Lists the distinct pages of code that a range computes. It ends the range early if there are too
 * many. */
static size_t find_pages(const struct plan_module *module, struct plan_range *range,
                         uint32_t pages[MOST_PAGES])
{
    size_t count = 0;
    for (uint32_t at = range->start; at < range->end; at += INSTRUCTION_SIZE) {
        uint32_t word = word_at(module, at);
        uint64_t page = page_of_adrp(word, at);
        if (!IS_ADRP(word) || page >= module->code.range.end)
            continue;
        size_t i = 0;
        while (i < count && pages[i] != page)
            i++;
        if (i == MOST_PAGES)
            range->end = at;
        else if (i == count)
            pages[count++] = (uint32_t)page;
    }
    return count;
}

/* An ADRP and its ADD may lie far apart and in either order, so every pair is tried. */
static void add_pairs(const struct plan_module *module, struct plan_range range, GArray *offsets)
{
    range.end -= range.end % INSTRUCTION_SIZE;
    for (struct plan_range part = range; part.start < range.end;
         part = (struct plan_range){part.end, range.end}) {
        uint32_t pages[MOST_PAGES];
        size_t page_count = find_pages(module, &part, pages);
        for (uint32_t at = part.start; at < part.end; at += INSTRUCTION_SIZE) {
            uint32_t word = word_at(module, at);
            for (size_t i = 0; i < page_count && IS_ADD_IMMEDIATE(word); i++)
                g_array_append_val(offsets, ((uint32_t){pages[i] + field(word, 10, 12)}));
        }
    }
}

static void find_addresses(const struct plan_module *module, const struct instruction *function,
                           size_t count, GArray *offsets)
{
    add_pairs(module,
              (struct plan_range){function->offset, function[count - 1].offset + INSTRUCTION_SIZE},
              offsets);
}

static void guess_targets(const struct plan_module *module, struct plan_range range,
                          GArray *offsets)
{
    range.start += -range.start % INSTRUCTION_SIZE;
    struct instruction next;
    for (uint32_t at = range.start; at < range.end && decode(module, at, range.end, &next);
         at += INSTRUCTION_SIZE)
        if (instruction_is_direct_branch(&next) || next.reference == REFERENCE_ADDRESS)
            g_array_append_val(offsets, next.target);
    add_pairs(module, range, offsets);
}

static uint32_t find_slot(const struct plan_module *module, uint32_t stub)
{
    struct instruction page;
    if (decode(module, stub, module->code.range.end, &page) && page.kind == INSTRUCTION_LANDING)
        stub += INSTRUCTION_SIZE;
    if (!decode(module, stub, module->code.range.end, &page) || page.target == NO_OFFSET ||
        module->code.range.end - stub < 2 * INSTRUCTION_SIZE)
        return NO_OFFSET;
    uint32_t load = word_at(module, stub + INSTRUCTION_SIZE);
    return IS_ADRP(word_at(module, stub)) && IS_LOAD_WITH_OFFSET(load)
               ? page.target + field(load, 10, 12) * 8
               : NO_OFFSET;
}

const struct decoder aarch64_decoder = {
    .decode = decode,
    .find_source = find_source,
    .find_addresses = find_addresses,
    .find_second_argument = find_second_argument,
    .guess_targets = guess_targets,
    .find_slot = find_slot,
};
