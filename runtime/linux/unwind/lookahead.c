#include "runtime/linux/unwind/lookahead.h"

#include "runtime/linux/unwind/instruction.h"
#include "runtime/linux/unwind/machine.h"

#ifdef ARCPROF_LOOKS_AHEAD

/* With no call or return in sight, the search ends after USUAL_REACH instructions. It goes on while
 * it may be in a prologue or an epilogue, neither of which is longer than LONGEST_EPILOGUE. */
enum { USUAL_REACH = 96, LONGEST_EPILOGUE = 32, MAX_REACH = 256 };

/* The value that register `base` had at the interrupted instruction, plus `offset`. The base is SP,
 * FP, or ARCPROF_NO_REGISTER for an unknown value. */
struct value {
    unsigned base;
    int32_t offset;
};

static const struct value unknown = {ARCPROF_NO_REGISTER, 0};

/* Where the code ahead first stores FP or the link register, and where it last loads it from. */
struct transfers {
    bool is_loaded;
    struct value stored_at, loaded_from;
};

/* The effect of the instructions from the interrupted one up to `pc`. */
struct path {
    uintptr_t pc;
    struct value sp, fp;
    struct transfers saved_fp, saved_link;
    unsigned steady_count; /* the instructions since SP, FP or the link register was last touched */
};

static struct value value_of(const struct path *path, unsigned column, int32_t addend)
{
    struct value value = column == ARCPROF_SP_COLUMN   ? path->sp
                         : column == ARCPROF_FP_COLUMN ? path->fp
                                                       : unknown;
    value.offset = (int32_t)((uint32_t)value.offset + (uint32_t)addend);
    return value;
}

static void note_transfer(struct path *path, unsigned column, bool is_load, struct value address)
{
    if (column != ARCPROF_FP_COLUMN && column != ARCPROF_LINK_COLUMN)
        return;
    struct transfers *saved = column == ARCPROF_FP_COLUMN ? &path->saved_fp : &path->saved_link;
    path->steady_count = 0;
    if (!is_load) {
        if (saved->stored_at.base == ARCPROF_NO_REGISTER)
            saved->stored_at = address;
        return;
    }
    saved->is_loaded = true;
    saved->loaded_from = address;
    if (column == ARCPROF_FP_COLUMN)
        path->fp = unknown;
}

static bool raises_sp(const struct arcprof_instruction *instruction)
{
    return instruction->destination == ARCPROF_SP_COLUMN &&
           (instruction->source != ARCPROF_SP_COLUMN || instruction->addend > 0);
}

static void apply(struct path *path, const struct arcprof_instruction *instruction)
{
    struct value result = value_of(path, instruction->source, instruction->addend);
    for (int32_t i = 0; i < 2; i++)
        note_transfer(path, instruction->transferred[i], instruction->is_load,
                      value_of(path, ARCPROF_SP_COLUMN,
                               instruction->stack_offset + i * (int32_t)sizeof(uintptr_t)));
    if (instruction->destination == ARCPROF_SP_COLUMN) {
        path->sp = result;
        path->steady_count = 0;
    } else if (instruction->destination == ARCPROF_FP_COLUMN) {
        path->fp = result;
    }
    path->steady_count++;
    path->pc += instruction->length;
}

/* True if SP was raised just before `pc`. A few instructions that fetch a jump's target may lie in
 * between. */
static bool follows_epilogue(struct arcprof_memory *memory, const struct arcprof_fde *fde,
                             uintptr_t pc)
{
    /* Instructions of mixed lengths are told apart only after a run-up. */
    enum { RUN_UP = 64, MAX_GAP = 12 };
    bool follows = false;
    for (uintptr_t at = pc - fde->start > RUN_UP ? pc - RUN_UP : fde->start; at < pc;) {
        struct arcprof_instruction instruction = arcprof_decode(memory, at);
        at += instruction.length;
        follows = (instruction.flow == ARCPROF_GOES_ON || instruction.flow == ARCPROF_BRANCHES) &&
                  (follows || (pc - at <= MAX_GAP && raises_sp(&instruction)));
    }
    return follows;
}

enum ending { AT_RETURN, AT_DESCRIBED_CODE, NOWHERE };

/* A jump to described code is a tail call or goes to the function's cold part, and the rules there
 * tell which. Any other is a tail call only after an epilogue: it may be a switch, or lead to a
 * linker's veneer. `target` is 0 if it is unknown. */
static enum ending jump_out(struct path *path, const struct arcprof_unwind_table *table,
                            const struct arcprof_fde *fde, uintptr_t target)
{
    struct arcprof_fde other;
    if (target && arcprof_fde_find(table, fde->program.memory, target, &other))
        path->pc = target;
    else if (follows_epilogue(fde->program.memory, fde, path->pc))
        return AT_RETURN;
    return AT_DESCRIBED_CODE;
}

/* Every path through a function sees the same frame, so this takes no conditional branch. */
static enum ending follow(struct path *path, const struct arcprof_unwind_table *table,
                          const struct arcprof_fde *fde)
{
    struct arcprof_memory *memory = fde->program.memory;
    for (unsigned count = 0; count < MAX_REACH; count++) {
        if (count >= USUAL_REACH && path->steady_count > LONGEST_EPILOGUE)
            return AT_DESCRIBED_CODE;
        if (path->pc - fde->start >= fde->size)
            return NOWHERE;
        struct arcprof_instruction instruction = arcprof_decode(memory, path->pc);
        uintptr_t target = path->pc + (uintptr_t)instruction.distance;
        switch (instruction.flow) {
        case ARCPROF_GOES_ON:
        case ARCPROF_BRANCHES:
            apply(path, &instruction);
            break;
        case ARCPROF_JUMPS:
            if (target - fde->start >= fde->size)
                return jump_out(path, table, fde, target);
            path->pc = target;
            break;
        case ARCPROF_JUMPS_INDIRECTLY:
            return jump_out(path, table, fde, 0);
        case ARCPROF_CALLS:
            return AT_DESCRIBED_CODE;
        case ARCPROF_RETURNS:
            return AT_RETURN;
        default:
            return NOWHERE;
        }
    }
    return NOWHERE;
}

/* Turns the location of a register at the end of the path into its location at the start. */
static bool work_back(const struct transfers *saved, struct value cfa, uint8_t *location,
                      int32_t *offset)
{
    if (*location != ARCPROF_AT_CFA && saved->is_loaded) {
        if (saved->loaded_from.base != cfa.base)
            return false;
        *location = ARCPROF_AT_CFA;
        *offset = (int32_t)((uint32_t)saved->loaded_from.offset - (uint32_t)cfa.offset);
    }
    if (*location == ARCPROF_AT_CFA && saved->stored_at.base == cfa.base &&
        (uint32_t)saved->stored_at.offset == (uint32_t)cfa.offset + (uint32_t)*offset)
        *location = ARCPROF_UNCHANGED;
    return *location == ARCPROF_AT_CFA || *location == ARCPROF_UNCHANGED;
}

void arcprof_rule_correct(struct arcprof_rule *rule, const struct arcprof_unwind_table *table,
                          const struct arcprof_fde *fde, uintptr_t pc)
{
    if (rule->kind != ARCPROF_RULE_OFFSET || fde->return_column != ARCPROF_LINK_COLUMN ||
        (rule->return_location == ARCPROF_IN_REGISTER &&
         rule->return_offset != ARCPROF_LINK_COLUMN))
        return;
    const struct transfers none = {false, unknown, unknown};
    struct path path = {pc, {ARCPROF_SP_COLUMN, 0}, {ARCPROF_FP_COLUMN, 0}, none, none, 0};
    enum ending ending = follow(&path, table, fde);
    /* This is the rule at a return. */
    struct arcprof_rule later = {.kind = ARCPROF_RULE_OFFSET, .cfa_register = ARCPROF_SP_COLUMN};
    struct arcprof_fde last;
    if (ending == AT_DESCRIBED_CODE && arcprof_fde_find(table, fde->program.memory, path.pc, &last))
        later = arcprof_rule_at(&last, path.pc, ARCPROF_FP_COLUMN);
    if (later.return_location == ARCPROF_IN_REGISTER && later.return_offset == ARCPROF_LINK_COLUMN)
        later.return_location = ARCPROF_UNCHANGED;

    struct value cfa = value_of(&path, later.cfa_register, later.cfa_offset);
    if (ending == NOWHERE || later.kind != ARCPROF_RULE_OFFSET || cfa.base == ARCPROF_NO_REGISTER ||
        !work_back(&path.saved_fp, cfa, &later.fp_location, &later.fp_offset) ||
        !work_back(&path.saved_link, cfa, &later.return_location, &later.return_offset))
        return;
    later.cfa_register = (uint8_t)cfa.base;
    later.cfa_offset = cfa.offset;
    if (later.return_location == ARCPROF_UNCHANGED) {
        later.return_location = ARCPROF_IN_REGISTER;
        later.return_offset = ARCPROF_LINK_COLUMN;
    }
    *rule = later;
}

#endif
