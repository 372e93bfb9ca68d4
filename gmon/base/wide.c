#include "gmon/base/wide.h"

/* Returns the upper word of a * b, by long multiplication of their halves. */
static uint64_t upper_product(uint64_t a, uint64_t b)
{
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t first = a_high * b_low + (a_low * b_low >> 32);
    uint64_t second = a_low * b_high + (uint32_t)first;
    return a_high * b_high + (first >> 32) + (second >> 32);
}

gmon_wide gmon_wide_long_multiply(gmon_wide a, uint64_t b)
{
    gmon_wide magnitude = gmon_wide_magnitude(a);
    gmon_wide product = {.low = magnitude.low * b};
    uint64_t high;
    if (__builtin_mul_overflow((uint64_t)magnitude.high, b, &high) ||
        __builtin_add_overflow(high, upper_product(magnitude.low, b), &product.high))
        product = GMON_WIDE_MAX;
    return gmon_wide_is_negative(a) ? gmon_wide_negate(product) : product;
}

static gmon_wide halve(gmon_wide a)
{
    return (gmon_wide){a.low >> 1 | (uint64_t)a.high << 63, a.high >> 1};
}

struct gmon_wide_division gmon_wide_divide(gmon_wide a, gmon_wide b)
{
    if (a.high == 0 && b.high == 0)
        return (struct gmon_wide_division){{a.low / b.low, 0}, {a.low % b.low, 0}};
    /* Long division in base 2: the divisor is moved up under the first digit, then down again. */
    unsigned places = 1;
    for (; !gmon_wide_is_less(halve(a), b); places++)
        b = gmon_wide_add(b, b);
    gmon_wide quotient = {0};
    for (; places > 0; places--, b = halve(b)) {
        quotient = gmon_wide_add(quotient, quotient);
        if (!gmon_wide_is_less(a, b)) {
            a = gmon_wide_subtract(a, b);
            quotient.low |= 1;
        }
    }
    return (struct gmon_wide_division){quotient, a};
}

gmon_wide gmon_wide_greatest_common_divisor(gmon_wide a, gmon_wide b)
{
    while (!gmon_wide_is_zero(b)) {
        gmon_wide rest = gmon_wide_divide(a, b).rest;
        a = b;
        b = rest;
    }
    return a;
}
