#include "runtime/linux/unwind/rule.h"

#include "runtime/linux/unwind/expression.h"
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

/* A later instruction can go back from the CFA's expression to its register and offset, so a row
 * keeps both. */
struct row {
    struct arcprof_rule rule;
    int32_t cfa_expression;
};

struct interpreter {
    const struct arcprof_fde *fde;
    struct arcprof_reader program;
    uintptr_t address;
    unsigned fp_column;
    uint64_t code_offset; /* where the present row starts, from the start of the function */
    struct row row, remembered[MAX_REMEMBERED];
    struct arcprof_rule initial;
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

/* Skips an expression, and returns its offset as struct arcprof_rule has it. */
static int32_t next_expression(struct interpreter *in, struct arcprof_reader *expression)
{
    int32_t offset = (int32_t)(in->program.at - in->address);
    *expression = arcprof_read_part(&in->program, next_unsigned(in));
    return offset;
}

static void set_location(struct interpreter *in, uint64_t column, uint8_t location, uint64_t offset)
{
    if (column == in->fde->return_column) {
        in->row.rule.return_location = location;
        in->row.rule.return_offset = (int32_t)offset;
    } else if (column == in->fp_column) {
        in->row.rule.fp_location = location;
        in->row.rule.fp_offset = (int32_t)offset;
    } else if (column == ARCPROF_SP_COLUMN) {
        in->sp_is_saved = location != ARCPROF_UNCHANGED;
    }
}

static void restore(struct interpreter *in, uint64_t column)
{
    if (column == in->fde->return_column)
        set_location(in, column, in->initial.return_location, (uint64_t)in->initial.return_offset);
    else if (column == in->fp_column)
        set_location(in, column, in->initial.fp_location, (uint64_t)in->initial.fp_offset);
    else
        set_location(in, column, ARCPROF_UNCHANGED, 0);
}

static void set_cfa_register(struct interpreter *in, uint64_t column)
{
    in->row.rule.kind = column <= UINT8_MAX ? ARCPROF_RULE_OFFSET : ARCPROF_RULE_UNKNOWN;
    in->row.rule.cfa_register = (uint8_t)column;
}

/* GCC ends an expression for scalable vectors with a new offset alone. */
static void set_cfa_offset(struct interpreter *in, uint64_t offset)
{
    if (in->row.rule.kind == ARCPROF_RULE_EXPRESSION)
        in->row.rule.kind = ARCPROF_RULE_OFFSET;
    in->row.rule.cfa_offset = (int32_t)offset;
}

/* Gives SP the value 0, so that an expression yields an offset from SP. */
static bool read_relative_to_sp(void *unused, unsigned column, uintptr_t *value)
{
    (void)unused;
    return arcprof_read_constant_register(column, value) || column == ARCPROF_SP_COLUMN;
}

/* In a frame with scalable vectors, GCC says where a register is saved by an offset from SP, and
 * does not say so again when SP moves on. The offset from the CFA, which this finds, stays true. */
static bool find_offset_from_cfa(const struct interpreter *in, int32_t expression,
                                 uintptr_t *offset)
{
    struct arcprof_expression_scope scope = {in->program.memory, read_relative_to_sp, NULL};
    uintptr_t cfa, address;
    if (in->row.rule.kind != ARCPROF_RULE_EXPRESSION ||
        !arcprof_expression_evaluate(&scope, in->address + (uintptr_t)in->row.cfa_expression, NULL,
                                     &cfa) ||
        !arcprof_expression_evaluate(&scope, in->address + (uintptr_t)expression, &cfa, &address))
        return false;
    *offset = address - cfa;
    return true;
}

/* A realigned frame saves registers at FP plus an offset, which the walker treats specially. */
static void set_expression(struct interpreter *in, uint64_t column, uint8_t location)
{
    enum { OP_BREG0 = 0x70 };
    struct arcprof_reader expression;
    int32_t offset = next_expression(in, &expression);
    bool starts_from_fp = arcprof_read_byte(&expression) == OP_BREG0 + ARCPROF_FP_COLUMN;
    int64_t fp_offset = arcprof_read_sleb(&expression);
    uintptr_t cfa_offset;
    if (column != in->fp_column && column != in->fde->return_column)
        set_location(in, column, location, 0);
    else if (location == ARCPROF_AT_EXPRESSION && starts_from_fp && !expression.failed &&
             expression.at == expression.end)
        set_location(in, column, ARCPROF_AT_FP, (uint64_t)fp_offset);
    else if (location == ARCPROF_AT_EXPRESSION && find_offset_from_cfa(in, offset, &cfa_offset))
        set_location(in, column, ARCPROF_AT_CFA, cfa_offset);
    else
        set_location(in, column, location, (uint64_t)offset);
}

/* The instructions whose first operand is the register that they describe. */
static bool describe_register(struct interpreter *in, uint8_t instruction)
{
    uint64_t column = next_unsigned(in);
    switch (instruction) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        set_location(in, column, ARCPROF_AT_CFA,
                     next_factored(in, instruction == CFA_OFFSET_EXTENDED_SF));
        return true;
    case CFA_RESTORE_EXTENDED:
        restore(in, column);
        return true;
    case CFA_UNDEFINED:
        set_location(in, column, ARCPROF_UNDEFINED, 0);
        return true;
    case CFA_SAME_VALUE:
        set_location(in, column, ARCPROF_UNCHANGED, 0);
        return true;
    case CFA_REGISTER:
        set_location(in, column, ARCPROF_IN_REGISTER, next_unsigned(in));
        return true;
    case CFA_EXPRESSION:
        set_expression(in, column, ARCPROF_AT_EXPRESSION);
        return true;
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        set_location(in, column, ARCPROF_IS_CFA,
                     next_factored(in, instruction == CFA_VAL_OFFSET_SF));
        return true;
    case CFA_VAL_EXPRESSION:
        set_expression(in, column, ARCPROF_IS_EXPRESSION);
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
        in->code_offset += in->fde->code_factor *
                           arcprof_read_uint(&in->program, 1U << (instruction - CFA_ADVANCE_LOC1));
        return true;
    case CFA_REMEMBER_STATE:
        if (in->remembered_count == MAX_REMEMBERED)
            return false;
        in->remembered[in->remembered_count++] = in->row;
        return true;
    case CFA_RESTORE_STATE:
        if (in->remembered_count == 0)
            return false;
        in->row = in->remembered[--in->remembered_count];
        return true;
    case CFA_DEF_CFA:
        set_cfa_register(in, next_unsigned(in));
        in->row.rule.cfa_offset = (int32_t)next_unsigned(in);
        return true;
    case CFA_DEF_CFA_SF:
        set_cfa_register(in, next_unsigned(in));
        in->row.rule.cfa_offset = (int32_t)next_factored(in, true);
        return true;
    case CFA_DEF_CFA_REGISTER:
        set_cfa_register(in, next_unsigned(in));
        return true;
    case CFA_DEF_CFA_OFFSET:
        set_cfa_offset(in, next_unsigned(in));
        return true;
    case CFA_DEF_CFA_OFFSET_SF:
        set_cfa_offset(in, next_factored(in, true));
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        in->row.rule.kind = ARCPROF_RULE_EXPRESSION;
        in->row.cfa_expression = next_expression(in, &(struct arcprof_reader){0});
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
    while (in->program.at < in->program.end && in->code_offset <= in->address - in->fde->start) {
        uint8_t instruction = arcprof_read_byte(&in->program);
        uint8_t operand = instruction & 0x3f;
        if (instruction - operand == CFA_ADVANCE_LOC)
            in->code_offset += operand * in->fde->code_factor;
        else if (instruction - operand == CFA_OFFSET)
            set_location(in, operand, ARCPROF_AT_CFA, next_factored(in, false));
        else if (instruction - operand == CFA_RESTORE)
            restore(in, operand);
        else if (!execute_extended(in, instruction))
            return false;
    }
    return !in->program.failed;
}

struct arcprof_rule arcprof_rule_at(const struct arcprof_fde *fde, uintptr_t address,
                                    unsigned fp_column)
{
    struct interpreter in = {.fde = fde,
                             .address = address,
                             .fp_column = fp_column,
                             .row.rule.kind = ARCPROF_RULE_UNKNOWN};
    bool understood = run(&in, fde->common_program);
    in.initial = in.row.rule;
    if (!understood || !run(&in, fde->program) || in.sp_is_saved)
        in.row.rule.kind = ARCPROF_RULE_UNKNOWN;
    else if (in.row.rule.return_location == ARCPROF_UNDEFINED)
        in.row.rule.kind = ARCPROF_RULE_OUTERMOST;
    else if (in.row.rule.return_location == ARCPROF_UNCHANGED)
        set_location(&in, fde->return_column, ARCPROF_IN_REGISTER, fde->return_column);
    if (in.row.rule.kind == ARCPROF_RULE_EXPRESSION)
        in.row.rule.cfa_offset = in.row.cfa_expression;
    return in.row.rule;
}
