/* DWARF expressions whose values are worked out from the standard, and random ones. */
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/unwind/expression.h"
#include "test/unit/unit.h"

#include <glib.h>
#include <string.h>

atomic_bool arcprof_sandboxed;

enum { POINTER_COLUMN = 1, SEVEN_COLUMN = 46, PUSHED = 1000 };

static const uintptr_t words[2] = {0x11223344, 99};

static bool read_register(void *context, unsigned column, uintptr_t *value)
{
    (void)context;
    *value = column == POINTER_COLUMN ? (uintptr_t)words : 7;
    return column == POINTER_COLUMN || column == SEVEN_COLUMN;
}

static bool evaluate(const void *code, size_t size, uintptr_t *result)
{
    uint8_t block[128] = {(uint8_t)size};
    memcpy(block + 1, code, size);
    struct arcprof_memory memory = {0};
    struct arcprof_expression_scope scope = {&memory, read_register, NULL};
    return arcprof_expression_evaluate(&scope, (uintptr_t)block, &(uintptr_t){PUSHED}, result);
}

struct example {
    const char *code;
    size_t size;
    intptr_t value;
};

#define CODE(bytes) bytes, sizeof(bytes) - 1

/* 0x30 + N pushes N. */
static const struct example good[] = {
    {CODE(""), PUSHED},
    {CODE("\x08\xff"), 255},                         /* const1u */
    {CODE("\x09\xff"), -1},                          /* const1s */
    {CODE("\x0b\x00\x80"), -32768},                  /* const2s */
    {CODE("\x0c\x01\x02\x03\x04"), 0x04030201},      /* const4u */
    {CODE("\x10\x80\x01"), 128},                     /* constu */
    {CODE("\x11\x7e"), -2},                          /* consts */
    {CODE("\x33\x12\x1e"), 9},                       /* dup, mul */
    {CODE("\x33\x13"), PUSHED},                      /* drop */
    {CODE("\x33\x14"), PUSHED},                      /* over */
    {CODE("\x31\x32\x33\x15\x02"), 1},               /* pick */
    {CODE("\x35\x33\x16\x1c"), -2},                  /* swap, minus */
    {CODE("\x31\x32\x33\x17"), 2},                   /* rot */
    {CODE("\x31\x32\x33\x17\x13"), 1},               /* rot, drop */
    {CODE("\x31\x32\x33\x17\x13\x13"), 3},           /* rot, drop, drop */
    {CODE("\x35\x1f\x19"), 5},                       /* neg, abs */
    {CODE("\x3c\x3a\x1a"), 8},                       /* and */
    {CODE("\x3c\x3a\x21"), 14},                      /* or */
    {CODE("\x3c\x3a\x27"), 6},                       /* xor */
    {CODE("\x37\x1f\x32\x1b"), -3},                  /* neg, div */
    {CODE("\x37\x34\x1d"), 3},                       /* mod */
    {CODE("\x30\x20"), -1},                          /* not */
    {CODE("\x23\x05"), PUSHED + 5},                  /* plus_uconst */
    {CODE("\x33\x32\x24"), 12},                      /* shl */
    {CODE("\x3c\x32\x25"), 3},                       /* shr */
    {CODE("\x38\x1f\x32\x26"), -2},                  /* neg, shra */
    {CODE("\x31\x1f\x31\x2d"), 1},                   /* neg, lt */
    {CODE("\x31\x31\x2a"), 1},                       /* ge */
    {CODE("\x31\x31\x2b"), 0},                       /* gt */
    {CODE("\x31\x31\x2c"), 1},                       /* le */
    {CODE("\x31\x32\x29"), 0},                       /* eq */
    {CODE("\x31\x32\x2e"), 1},                       /* ne */
    {CODE("\x2f\x01\x00\x33\x96"), PUSHED},          /* skip, nop */
    {CODE("\x35\x31\x1c\x12\x28\xfa\xff"), 0},       /* a loop: minus, dup, bra */
    {CODE("\x71\x00\x06"), 0x11223344},              /* breg1, deref */
    {CODE("\x71\x01\x94\x02"), 0x2233},              /* breg1, deref_size */
    {CODE("\x92\x2e\x01\x38\x1e\x22"), PUSHED + 64}, /* bregx, mul, plus */
};

START_TEST(an_expression_has_the_value_that_the_standard_gives)
{
    uintptr_t value;
    ck_assert(evaluate(good[_i].code, good[_i].size, &value));
    ck_assert_int_eq((intptr_t)value, good[_i].value);
}
END_TEST

static const struct example bad[] = {
    {CODE("\x13"), 0},             /* nothing is left */
    {CODE("\x22"), 0},             /* an operand is missing */
    {CODE("\x30\x1b"), 0},         /* division by zero */
    {CODE("\x30\x1d"), 0},         /* likewise */
    {CODE("\x30\x06"), 0},         /* a null pointer */
    {CODE("\x72\x00"), 0},         /* an unknown register */
    {CODE("\x2f\xfd\xff"), 0},     /* an endless loop */
    {CODE("\x12\x2f\xfc\xff"), 0}, /* the stack overflows */
    {CODE("\x2f\x10\x00"), 0},     /* a jump past the end */
    {CODE("\x0c\x01"), 0},         /* a constant is cut short */
    {CODE("\x31\x31\xff"), 0},     /* an unknown operation */
};

START_TEST(a_damaged_expression_fails)
{
    ck_assert(!evaluate(bad[_i].code, bad[_i].size, &(uintptr_t){0}));
}
END_TEST

START_TEST(random_expressions_end_without_a_fault)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned valid = 0;
    for (int round = 0; round < 100000; round++) {
        uint8_t code[6];
        for (size_t i = 0; i < sizeof code; i++)
            code[i] = (uint8_t)g_rand_int_range(random, 0, 0x40);
        valid += evaluate(code, sizeof code, &(uintptr_t){0});
    }
    ck_assert_uint_gt(valid, 1000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_expression_has_the_value_that_the_standard_gives, 0,
                        G_N_ELEMENTS(good));
    tcase_add_loop_test(tests, a_damaged_expression_fails, 0, G_N_ELEMENTS(bad));
    tcase_add_test(tests, random_expressions_end_without_a_fault);
}
