#include "runtime/linux/unwind/rule.h"

#include "runtime/linux/unwind/machine.h"

#define MAX_REMEMBERED 4
#define MAX_PROGRAM_SIZE (1U << 20) /* bounds the time that a damaged length can cost */

enum instruction {
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE,
    /* These hold an operand in their low six bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

enum operation { OP_DEREF = 0x06, OP_LIT0 = 0x30, OP_BREG0 = 0x70, OP_BREG31 = 0x8f };

struct interpreter {
    const struct arcprof_fde *fde;
    struct arcprof_reader program;
    uintptr_t address;
    uint64_t location; /* from the start of the function */
    struct arcprof_rule rule, initial, remembered[MAX_REMEMBERED];
    unsigned remembered_count;
    bool sp_is_saved; /* as in longjmp(): the CFA is not the caller's SP */
};

static uint64_t next_unsigned(struct interpreter *in)
{
    return arcprof_read_uleb(&in->program);
}

static uint64_t next_factored(struct interpreter *in, bool is_signed)
{
    uint64_t operand = is_signed ? (uint64_t)arcprof_read_sleb(&in->program) : next_unsigned(in);
    return operand * in->fde->data_factor;
}

static struct arcprof_reader next_expression(struct interpreter *in)
{
    return arcprof_read_part(&in->program, next_unsigned(in));
}

static void set_place(struct interpreter *in, uint64_t column, uint8_t place, uint64_t offset)
{
    if (column == in->fde->return_column) {
        in->rule.return_place = place;
        in->rule.return_offset = (int32_t)offset;
    } else if (column == ARCPROF_FP_COLUMN) {
        in->rule.fp_place = place;
        in->rule.fp_offset = (int32_t)offset;
    } else if (column == ARCPROF_SP_COLUMN) {
        in->sp_is_saved = place != ARCPROF_UNCHANGED;
    }
}

static void restore(struct interpreter *in, uint64_t column)
{
    if (column == in->fde->return_column)
        set_place(in, column, in->initial.return_place, (uint64_t)in->initial.return_offset);
    else if (column == ARCPROF_FP_COLUMN)
        set_place(in, column, in->initial.fp_place, (uint64_t)in->initial.fp_offset);
    else
        set_place(in, column, ARCPROF_UNCHANGED, 0);
}

static void set_cfa_register(struct interpreter *in, uint64_t column)
{
    in->rule.kind = column <= UINT8_MAX ? ARCPROF_RULE_OFFSET : ARCPROF_RULE_UNKNOWN;
    in->rule.cfa_register = (uint8_t)column;
}

/* The rest of the expression that x86 linkers give a PLT: past some offset in its 16-byte entry, a
 * stub has pushed one more word. */
static bool follow_plt_expression(struct interpreter *in, struct arcprof_reader *expression)
{
    const uint64_t pc_modulo_16 = 0x1a3f00; /* after the PC's breg: 0, lit15, and */
    const uint64_t add_word_if_past = 0x2224002a | (OP_LIT0 + (sizeof(uintptr_t) == 8 ? 3 : 2))
                                                       << 8;
    if (arcprof_read_uint(expression, 3) != pc_modulo_16)
        return false;
    unsigned pushed_from = arcprof_read_byte(expression) - (unsigned)OP_LIT0;
    if (in->address % 16 >= pushed_from)
        in->rule.cfa_offset = (int32_t)((uint32_t)in->rule.cfa_offset + sizeof(uintptr_t));
    return arcprof_read_uint(expression, 4) == add_word_if_past;
}

/* Compilers and linkers write only these few forms, so there is no general evaluator. */
static void set_cfa_expression(struct interpreter *in, struct arcprof_reader expression)
{
    uint8_t first = arcprof_read_byte(&expression);
    bool understood = first >= OP_BREG0 && first <= OP_BREG31;
    set_cfa_register(in, first - (unsigned)OP_BREG0);
    in->rule.cfa_offset = (int32_t)arcprof_read_sleb(&expression);
    uint8_t second = arcprof_read_byte(&expression);
    if (second == OP_DEREF)
        in->rule.kind = ARCPROF_RULE_INDIRECT;
    else if (second != OP_BREG0 + in->fde->return_column || !follow_plt_expression(in, &expression))
        understood = false;
    if (!understood || expression.failed || expression.at != expression.end)
        in->rule.kind = ARCPROF_RULE_UNKNOWN;
}

static void set_place_expression(struct interpreter *in, uint64_t column)
{
    struct arcprof_reader expression = next_expression(in);
    bool from_fp = arcprof_read_byte(&expression) == OP_BREG0 + ARCPROF_FP_COLUMN;
    int64_t offset = arcprof_read_sleb(&expression);
    bool understood = from_fp && !expression.failed && expression.at == expression.end;
    set_place(in, column, understood ? ARCPROF_AT_FP : ARCPROF_ELSEWHERE, (uint64_t)offset);
}

/* The instructions whose first operand is the register that they describe. */
static bool describe_register(struct interpreter *in, uint8_t instruction)
{
    uint64_t column = next_unsigned(in);
    switch (instruction) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        set_place(in, column, ARCPROF_AT_CFA,
                  next_factored(in, instruction == CFA_OFFSET_EXTENDED_SF));
        return true;
    case CFA_RESTORE_EXTENDED:
        restore(in, column);
        return true;
    case CFA_UNDEFINED:
        set_place(in, column, ARCPROF_UNDEFINED, 0);
        return true;
    case CFA_SAME_VALUE:
        set_place(in, column, ARCPROF_UNCHANGED, 0);
        return true;
    case CFA_REGISTER:
        set_place(in, column, ARCPROF_IN_REGISTER, next_unsigned(in));
        return true;
    case CFA_EXPRESSION:
        set_place_expression(in, column);
        return true;
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        set_place(in, column, ARCPROF_ELSEWHERE, next_unsigned(in));
        return true;
    case CFA_VAL_EXPRESSION:
        next_expression(in);
        set_place(in, column, ARCPROF_ELSEWHERE, 0);
        return true;
    default:
        return false;
    }
}

static bool execute_extended(struct interpreter *in, uint8_t instruction)
{
    switch (instruction) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE: /* signatures are stripped from every return address */
        return true;
    case CFA_GNU_ARGS_SIZE:
        next_unsigned(in);
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        in->location += in->fde->code_factor *
                        arcprof_read_uint(&in->program, 1U << (instruction - CFA_ADVANCE_LOC1));
        return true;
    case CFA_REMEMBER_STATE:
        if (in->remembered_count == MAX_REMEMBERED)
            return false;
        in->remembered[in->remembered_count++] = in->rule;
        return true;
    case CFA_RESTORE_STATE:
        if (in->remembered_count == 0)
            return false;
        in->rule = in->remembered[--in->remembered_count];
        return true;
    case CFA_DEF_CFA:
        set_cfa_register(in, next_unsigned(in));
        in->rule.cfa_offset = (int32_t)next_unsigned(in);
        return true;
    case CFA_DEF_CFA_SF:
        set_cfa_register(in, next_unsigned(in));
        in->rule.cfa_offset = (int32_t)next_factored(in, true);
        return true;
    case CFA_DEF_CFA_REGISTER:
        set_cfa_register(in, next_unsigned(in));
        return true;
    case CFA_DEF_CFA_OFFSET:
        in->rule.cfa_offset = (int32_t)next_unsigned(in);
        return true;
    case CFA_DEF_CFA_OFFSET_SF:
        in->rule.cfa_offset = (int32_t)next_factored(in, true);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        set_cfa_expression(in, next_expression(in));
        return true;
    default:
        return describe_register(in, instruction);
    }
}

static bool run(struct interpreter *in, struct arcprof_reader program)
{
    if (program.end - program.at > MAX_PROGRAM_SIZE)
        return false;
    in->program = program;
    while (in->program.at < in->program.end && in->location <= in->address - in->fde->start) {
        uint8_t instruction = arcprof_read_byte(&in->program);
        uint8_t operand = instruction & 0x3f;
        if (instruction - operand == CFA_ADVANCE_LOC)
            in->location += operand * in->fde->code_factor;
        else if (instruction - operand == CFA_OFFSET)
            set_place(in, operand, ARCPROF_AT_CFA, next_factored(in, false));
        else if (instruction - operand == CFA_RESTORE)
            restore(in, operand);
        else if (!execute_extended(in, instruction))
            return false;
    }
    return !in->program.failed;
}

struct arcprof_rule arcprof_rule_at(const struct arcprof_fde *fde, uintptr_t address)
{
    struct interpreter in = {.fde = fde, .address = address, .rule.kind = ARCPROF_RULE_UNKNOWN};
    bool understood = run(&in, fde->common_program);
    in.initial = in.rule;
    if (!understood || !run(&in, fde->program) || in.sp_is_saved)
        in.rule.kind = ARCPROF_RULE_UNKNOWN;
    else if (in.rule.return_place == ARCPROF_UNDEFINED)
        in.rule.kind = ARCPROF_RULE_OUTERMOST;
    else if (in.rule.return_place == ARCPROF_UNCHANGED)
        set_place(&in, fde->return_column, ARCPROF_IN_REGISTER, fde->return_column);
    return in.rule;
}
