/* Signed integers of 128 bits, which hold any 64-bit count times any term of a fraction. They are
 * made of two words, because compilers for 32-bit processors have no such type. */
#ifndef GMON_WIDE_H
#define GMON_WIDE_H

#include <stdbool.h>
#include <stdint.h>

/* The value is high * 2^64 + low. A cast of `low` gives any value that fits 64 bits. Results
 * saturate at GMON_WIDE_MAX and its negative. That limit is so high that a saturated sum still
 * exceeds 64 bits after it is divided by any denominator, so the saturation is always noticed. */
typedef struct {
    uint64_t low;
    int64_t high;
} gmon_wide;

#define GMON_WIDE_MAX ((gmon_wide){UINT64_MAX, INT64_MAX})

static inline gmon_wide gmon_wide_unsigned(uint64_t value)
{
    return (gmon_wide){value, 0};
}

static inline gmon_wide gmon_wide_signed(int64_t value)
{
    return (gmon_wide){(uint64_t)value, value < 0 ? -1 : 0};
}

static inline bool gmon_wide_is_zero(gmon_wide a)
{
    return a.low == 0 && a.high == 0;
}

static inline bool gmon_wide_is_negative(gmon_wide a)
{
    return a.high < 0;
}

static inline bool gmon_wide_is_less(gmon_wide a, gmon_wide b)
{
    return a.high != b.high ? a.high < b.high : a.low < b.low;
}

/* `a` must not be negative. */
static inline double gmon_wide_to_double(gmon_wide a)
{
    return (double)a.high * 0x1p64 + (double)a.low;
}

static inline gmon_wide gmon_wide_negate(gmon_wide a)
{
    return (gmon_wide){-a.low, (int64_t)(~(uint64_t)a.high + (a.low == 0))};
}

static inline gmon_wide gmon_wide_magnitude(gmon_wide a)
{
    return gmon_wide_is_negative(a) ? gmon_wide_negate(a) : a;
}

static inline gmon_wide gmon_wide_add(gmon_wide a, gmon_wide b)
{
    uint64_t low = a.low + b.low;
    int64_t high = (int64_t)((uint64_t)a.high + (uint64_t)b.high + (low < a.low));
    bool wrapped = ((a.high ^ high) & (b.high ^ high)) < 0;
    if (wrapped || (high == INT64_MIN && low == 0))
        return gmon_wide_is_negative(b) ? gmon_wide_negate(GMON_WIDE_MAX) : GMON_WIDE_MAX;
    return (gmon_wide){low, high};
}

static inline gmon_wide gmon_wide_subtract(gmon_wide a, gmon_wide b)
{
    return gmon_wide_add(a, gmon_wide_negate(b));
}

/* The general case of gmon_wide_multiply(). */
gmon_wide gmon_wide_long_multiply(gmon_wide a, uint64_t b);

static inline gmon_wide gmon_wide_multiply(gmon_wide a, uint64_t b)
{
    uint64_t product;
    if (a.high == 0 && !__builtin_mul_overflow(a.low, b, &product))
        return gmon_wide_unsigned(product);
    return gmon_wide_long_multiply(a, b);
}

/* Returns sum + a * b. */
static inline gmon_wide gmon_wide_add_product(gmon_wide sum, gmon_wide a, uint64_t b)
{
    return gmon_wide_add(sum, gmon_wide_multiply(a, b));
}

struct gmon_wide_division {
    gmon_wide quotient, rest;
};

/* `a` must not be negative, and `b` must be positive. */
struct gmon_wide_division gmon_wide_divide(gmon_wide a, gmon_wide b);

/* Neither may be negative. */
gmon_wide gmon_wide_greatest_common_divisor(gmon_wide a, gmon_wide b);

#endif
