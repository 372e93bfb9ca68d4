#include "runtime/linux/unwind/lookahead.h"

#include "runtime/linux/unwind/frame_edge.h"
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

static const struct arcprof_rule at_return = {.kind = ARCPROF_RULE_OFFSET,
                                              .cfa_register = ARCPROF_SP_COLUMN};

/* Where the contents of FP or the link register were at the interrupted instruction: still in that
 * register, or at an address that the code ahead loads them from. */
struct origin {
    bool is_loaded;
    struct value address;
};

/* What such a register holds at the end of a path, and what the path first stores from it. */
struct transfers {
    struct origin held, stored;
    struct value stored_at;
};

/* The effect of the instructions from the interrupted one up to `pc`. */
struct path {
    uintptr_t pc;
    struct value sp, fp;
    struct transfers saved_fp, saved_link;
    unsigned steady_count; /* the instructions since SP, FP or the link register was last touched */
};

static struct path path_from(uintptr_t pc)
{
    const struct transfers none = {.stored_at = unknown};
    return (struct path){pc, {ARCPROF_SP_COLUMN, 0}, {ARCPROF_FP_COLUMN, 0}, none, none, 0};
}

static struct value sum(struct value value, int32_t addend)
{
    return (struct value){value.base, (int32_t)((uint32_t)value.offset + (uint32_t)addend)};
}

static struct value value_of(const struct path *path, unsigned column, int32_t addend)
{
    return sum(column == ARCPROF_SP_COLUMN   ? path->sp
               : column == ARCPROF_FP_COLUMN ? path->fp
                                             : unknown,
               addend);
}

static struct origin origin_of_word(const struct transfers *saved, struct value address)
{
    bool was_stored = address.base != ARCPROF_NO_REGISTER &&
                      address.base == saved->stored_at.base &&
                      address.offset == saved->stored_at.offset;
    return was_stored ? saved->stored : (struct origin){true, address};
}

static void note_transfer(struct path *path, unsigned column, bool is_load, struct value address)
{
    if (column != ARCPROF_FP_COLUMN && column != ARCPROF_LINK_COLUMN)
        return;
    struct transfers *saved = column == ARCPROF_FP_COLUMN ? &path->saved_fp : &path->saved_link;
    path->steady_count = 0;
    if (!is_load) {
        if (saved->stored_at.base == ARCPROF_NO_REGISTER)
            *saved = (struct transfers){saved->held, saved->held, address};
        return;
    }
    saved->held = origin_of_word(saved, address);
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

/* True if SP was raised just before `pc`, and not before `start`. A few instructions that fetch a
 * jump's target may lie in between. */
static bool follows_epilogue(struct arcprof_memory *memory, uintptr_t start, uintptr_t pc)
{
    /* Instructions of mixed lengths are told apart only after a run-up. */
    enum { RUN_UP = 64, MAX_GAP = 12 };
    bool follows = false;
    for (uintptr_t at = pc - start > RUN_UP ? pc - RUN_UP : start; at < pc;) {
        struct arcprof_instruction instruction = arcprof_decode(memory, at);
        at += instruction.length;
        follows = (instruction.flow == ARCPROF_GOES_ON || instruction.flow == ARCPROF_BRANCHES) &&
                  (follows || (pc - at <= MAX_GAP && raises_sp(&instruction)));
    }
    return follows;
}

/* A path ends at a return, in the body of a function, where the frame is complete, or at code that
 * cannot be followed. */
enum ending { AT_RETURN, IN_BODY, NOWHERE };

/* A jump to described code is a tail call or goes to the function's cold part, and the rules there
 * tell which. Any other is a tail call only after an epilogue: it may be a switch, or lead to a
 * linker's veneer. `target` is 0 if it is unknown. */
static enum ending jump_out(struct path *path, const struct arcprof_unwind_table *table,
                            const struct arcprof_fde *fde, uintptr_t target)
{
    struct arcprof_fde other;
    if (target && arcprof_fde_find(table, fde->program.memory, target, &other))
        path->pc = target;
    else if (follows_epilogue(fde->program.memory, fde->start, path->pc))
        return AT_RETURN;
    return IN_BODY;
}

/* Every path through a function sees the same frame, so this takes no conditional branch. */
static enum ending follow(struct path *path, const struct arcprof_unwind_table *table,
                          const struct arcprof_fde *fde)
{
    struct arcprof_memory *memory = fde->program.memory;
    for (unsigned count = 0; count < MAX_REACH; count++) {
        if (count >= USUAL_REACH && path->steady_count > LONGEST_EPILOGUE)
            return IN_BODY;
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
            return IN_BODY;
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
    struct origin origin = saved->held;
    if (*location == ARCPROF_AT_CFA)
        origin = origin_of_word(saved, sum(cfa, *offset));
    else if (*location != ARCPROF_UNCHANGED && !origin.is_loaded)
        return false;
    *location = origin.is_loaded ? ARCPROF_AT_CFA : ARCPROF_UNCHANGED;
    *offset =
        origin.is_loaded ? (int32_t)((uint32_t)origin.address.offset - (uint32_t)cfa.offset) : 0;
    return !origin.is_loaded || origin.address.base == cfa.base;
}

/* Turns `later`, the rule at the end of the path, into the rule at its start. */
static bool rule_at_start(const struct path *path, struct arcprof_rule later,
                          struct arcprof_rule *rule)
{
    if (later.return_location == ARCPROF_IN_REGISTER && later.return_offset == ARCPROF_LINK_COLUMN)
        later.return_location = ARCPROF_UNCHANGED;
    struct value cfa = value_of(path, later.cfa_register, later.cfa_offset);
    if (later.kind != ARCPROF_RULE_OFFSET || cfa.base == ARCPROF_NO_REGISTER ||
        !work_back(&path->saved_fp, cfa, &later.fp_location, &later.fp_offset) ||
        !work_back(&path->saved_link, cfa, &later.return_location, &later.return_offset))
        return false;
    later.cfa_register = (uint8_t)cfa.base;
    later.cfa_offset = cfa.offset;
    if (later.return_location == ARCPROF_UNCHANGED) {
        later.return_location = ARCPROF_IN_REGISTER;
        later.return_offset = ARCPROF_LINK_COLUMN;
    }
    *rule = later;
    return true;
}

void arcprof_rule_correct(struct arcprof_rule *rule, const struct arcprof_unwind_table *table,
                          const struct arcprof_fde *fde, uintptr_t pc)
{
    if (rule->kind != ARCPROF_RULE_OFFSET || fde->return_column != ARCPROF_LINK_COLUMN ||
        (rule->return_location == ARCPROF_IN_REGISTER &&
         rule->return_offset != ARCPROF_LINK_COLUMN))
        return;
    struct path path = path_from(pc);
    enum ending ending = follow(&path, table, fde);
    struct arcprof_fde last;
    if (ending == IN_BODY && arcprof_fde_find(table, fde->program.memory, path.pc, &last))
        rule_at_start(&path, arcprof_rule_at(&last, path.pc, ARCPROF_FP_COLUMN), rule);
    else if (ending == AT_RETURN)
        rule_at_start(&path, at_return, rule);
}

/* True for the jump that ends an entry of the PLT, which has no frame. */
static bool is_plt_jump(struct arcprof_memory *memory, uintptr_t pc)
{
    struct arcprof_reader reader = arcprof_reader_at(memory, pc - 4);
    uint64_t code = arcprof_read_uint(&reader, 8);
#ifdef __aarch64__
    return (code & 0xffffffffffc003ff) == 0xd61f022091000210; /* add x16, x16, #n; br x17 */
#else
    return (code & 0xffffffff000fffff) == 0x000e0367000e3e03; /* ld t3, n(t3); jalr t1, t3 */
#endif
}

/* A record that is yet to be pushed may end below SP, but the caller's frame never starts there. */
static void raise_cfa_to_sp(struct arcprof_rule *rule)
{
    if (rule->cfa_offset >= 0)
        return;
    rule->fp_offset += rule->fp_location == ARCPROF_AT_CFA ? rule->cfa_offset : 0;
    rule->return_offset += rule->return_location == ARCPROF_AT_CFA ? rule->cfa_offset : 0;
    rule->cfa_offset = 0;
}

enum arcprof_frame_edge arcprof_rule_at_frame_edge(struct arcprof_memory *memory, uintptr_t pc,
                                                   struct arcprof_rule *rule)
{
    /* The bounds of the function are unknown, so every direct jump is followed. */
    const struct arcprof_fde anywhere = {.size = UINTPTR_MAX, .program.memory = memory};
    const struct arcprof_rule in_body = {.kind = ARCPROF_RULE_OFFSET,
                                         .cfa_register = ARCPROF_FP_COLUMN,
                                         .cfa_offset = ARCPROF_FRAME_RECORD + 16,
                                         .fp_location = ARCPROF_AT_CFA,
                                         .fp_offset = -16,
                                         .return_location = ARCPROF_AT_CFA,
                                         .return_offset = -8};
    struct path path = path_from(pc);
    enum ending ending = follow(&path, NULL, &anywhere);
    if (ending == AT_RETURN || is_plt_jump(memory, path.pc))
        return rule_at_start(&path, at_return, rule) ? ARCPROF_WHOLE_FRAME : ARCPROF_NO_EDGE;
    bool sets_fp = ending == IN_BODY && path.fp.base == ARCPROF_SP_COLUMN;
    if (!sets_fp || !rule_at_start(&path, in_body, rule))
        return ARCPROF_NO_EDGE;
    raise_cfa_to_sp(rule);
    return ARCPROF_RECORD_ONLY;
}

#endif
