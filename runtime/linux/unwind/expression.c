#include "runtime/linux/unwind/expression.h"

#include <limits.h>

enum { MAX_STACK = 32, MAX_STEPS = 1000, WORD_BITS = CHAR_BIT * sizeof(uintptr_t) };

enum operation {
    OP_ADDR = 0x03,
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08, /* then 1s, 2u, 2s, 4u, 4s, 8u and 8s */
    OP_CONSTU = 0x10,
    OP_CONSTS,
    OP_DUP,
    OP_DROP,
    OP_OVER,
    OP_PICK,
    OP_SWAP,
    OP_ROT,
    OP_ABS = 0x19,
    OP_AND,
    OP_DIV,
    OP_MINUS,
    OP_MOD,
    OP_MUL,
    OP_NEG,
    OP_NOT,
    OP_OR,
    OP_PLUS,
    OP_PLUS_UCONST,
    OP_SHL,
    OP_SHR,
    OP_SHRA,
    OP_XOR,
    OP_BRA,
    OP_EQ,
    OP_GE,
    OP_GT,
    OP_LE,
    OP_LT,
    OP_NE,
    OP_SKIP,
    OP_LIT0,
    OP_LIT31 = OP_LIT0 + 31,
    OP_BREG0 = 0x70,
    OP_BREG31 = OP_BREG0 + 31,
    OP_BREGX = 0x92,
    OP_DEREF_SIZE = 0x94,
    OP_NOP = 0x96,
};

/* Any error fails `code`, which ends the evaluation. */
struct evaluator {
    const struct arcprof_expression_scope *scope;
    struct arcprof_reader code;
    uintptr_t start;
    uintptr_t stack[MAX_STACK];
    unsigned depth;
};

static uintptr_t fail(struct evaluator *in)
{
    arcprof_reader_fail(&in->code);
    return 0;
}

static void push(struct evaluator *in, uintptr_t value)
{
    if (in->depth == MAX_STACK)
        fail(in);
    else
        in->stack[in->depth++] = value;
}

static uintptr_t pop(struct evaluator *in)
{
    return in->depth > 0 ? in->stack[--in->depth] : fail(in);
}

static uintptr_t peek(struct evaluator *in, unsigned index)
{
    return index < in->depth ? in->stack[in->depth - 1 - index] : fail(in);
}

/* Moves the top entry below the `count` - 1 entries that follow it. */
static void rotate(struct evaluator *in, unsigned count)
{
    if (in->depth < count) {
        fail(in);
        return;
    }
    uintptr_t *entries = in->stack + in->depth - count, top = entries[count - 1];
    if (count == 3)
        entries[2] = entries[1];
    entries[1] = entries[0];
    entries[0] = top;
}

static uintptr_t read_constant(struct evaluator *in, uint8_t operation)
{
    unsigned size = 1U << (operation - OP_CONST1U) / 2;
    uint64_t value = arcprof_read_uint(&in->code, size);
    uint64_t sign = (operation - OP_CONST1U) % 2 ? (uint64_t)1 << (CHAR_BIT * size - 1) : 0;
    return (uintptr_t)((value ^ sign) - sign);
}

static uintptr_t register_plus_offset(struct evaluator *in, uint64_t column)
{
    uintptr_t value;
    if (column > UINT8_MAX ||
        !in->scope->read_register(in->scope->context, (unsigned)column, &value))
        return fail(in);
    return value + (uintptr_t)arcprof_read_sleb(&in->code);
}

static uintptr_t dereference(struct evaluator *in, unsigned size)
{
    struct arcprof_reader reader = arcprof_reader_at(in->scope->memory, pop(in));
    if (size > sizeof(uintptr_t))
        return fail(in);
    uintptr_t value = (uintptr_t)arcprof_read_uint(&reader, size);
    return reader.failed ? fail(in) : value;
}

static void branch(struct evaluator *in, bool is_taken)
{
    intptr_t distance = (int16_t)arcprof_read_uint(&in->code, 2);
    uintptr_t target = in->code.at + (uintptr_t)distance;
    if (is_taken && (target < in->start || target > in->code.end))
        fail(in);
    else if (is_taken)
        in->code.at = target;
}

static uintptr_t divide(struct evaluator *in, uintptr_t left, uintptr_t right)
{
    if (right == 0)
        return fail(in);
    /* Dividing the most negative number by -1 would trap. */
    return right == UINTPTR_MAX ? -left : (uintptr_t)((intptr_t)left / (intptr_t)right);
}

static uintptr_t compare(struct evaluator *in, uint8_t operation, intptr_t left, intptr_t right)
{
    switch (operation) {
    case OP_EQ:
        return left == right;
    case OP_GE:
        return left >= right;
    case OP_GT:
        return left > right;
    case OP_LE:
        return left <= right;
    case OP_LT:
        return left < right;
    case OP_NE:
        return left != right;
    default:
        return fail(in);
    }
}

static uintptr_t apply_to_two(struct evaluator *in, uint8_t operation)
{
    uintptr_t right = pop(in), left = pop(in);
    switch (operation) {
    case OP_AND:
        return left & right;
    case OP_DIV:
        return divide(in, left, right);
    case OP_MINUS:
        return left - right;
    case OP_MOD:
        return right != 0 ? left % right : fail(in);
    case OP_MUL:
        return left * right;
    case OP_OR:
        return left | right;
    case OP_PLUS:
        return left + right;
    case OP_SHL:
        return right < WORD_BITS ? left << right : 0;
    case OP_SHR:
        return right < WORD_BITS ? left >> right : 0;
    case OP_SHRA:
        return (uintptr_t)((intptr_t)left >> (right < WORD_BITS ? right : WORD_BITS - 1));
    case OP_XOR:
        return left ^ right;
    default:
        return compare(in, operation, (intptr_t)left, (intptr_t)right);
    }
}

/* Returns the value that an operation pushes. */
static uintptr_t compute(struct evaluator *in, uint8_t operation)
{
    if (operation >= OP_LIT0 && operation <= OP_LIT31)
        return operation - (uintptr_t)OP_LIT0;
    if (operation >= OP_BREG0 && operation <= OP_BREG31)
        return register_plus_offset(in, operation - (unsigned)OP_BREG0);
    if (operation >= OP_CONST1U && operation < OP_CONSTU)
        return read_constant(in, operation);
    switch (operation) {
    case OP_ADDR:
        return (uintptr_t)arcprof_read_uint(&in->code, sizeof(uintptr_t));
    case OP_CONSTU:
        return (uintptr_t)arcprof_read_uleb(&in->code);
    case OP_CONSTS:
        return (uintptr_t)arcprof_read_sleb(&in->code);
    case OP_BREGX:
        return register_plus_offset(in, arcprof_read_uleb(&in->code));
    case OP_DUP:
    case OP_OVER:
        return peek(in, operation == OP_OVER);
    case OP_PICK:
        return peek(in, arcprof_read_byte(&in->code));
    case OP_DEREF:
        return dereference(in, sizeof(uintptr_t));
    case OP_DEREF_SIZE:
        return dereference(in, arcprof_read_byte(&in->code));
    case OP_ABS:
        return (intptr_t)peek(in, 0) < 0 ? -pop(in) : pop(in);
    case OP_NEG:
        return -pop(in);
    case OP_NOT:
        return ~pop(in);
    case OP_PLUS_UCONST:
        return pop(in) + (uintptr_t)arcprof_read_uleb(&in->code);
    default:
        return apply_to_two(in, operation);
    }
}

static void execute(struct evaluator *in, uint8_t operation)
{
    if (operation == OP_DROP)
        pop(in);
    else if (operation == OP_SWAP || operation == OP_ROT)
        rotate(in, operation == OP_SWAP ? 2 : 3);
    else if (operation == OP_SKIP || operation == OP_BRA)
        branch(in, operation == OP_SKIP || pop(in) != 0);
    else if (operation != OP_NOP)
        push(in, compute(in, operation));
}

bool arcprof_expression_evaluate(const struct arcprof_expression_scope *scope, uintptr_t address,
                                 const uintptr_t *initial, uintptr_t *result)
{
    struct arcprof_reader block = arcprof_reader_at(scope->memory, address);
    struct evaluator in = {.scope = scope};
    in.code = arcprof_read_part(&block, arcprof_read_uleb(&block));
    in.start = in.code.at;
    if (initial)
        push(&in, *initial);
    for (unsigned steps = 0; !in.code.failed && in.code.at < in.code.end; steps++) {
        if (steps == MAX_STEPS)
            return false;
        execute(&in, arcprof_read_byte(&in.code));
    }
    *result = pop(&in);
    return !in.code.failed;
}
