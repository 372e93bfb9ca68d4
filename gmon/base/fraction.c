#include "gmon/base/fraction.h"

#include <string.h>

/* A gmon_wide holds any number of this many decimal digits, and ten times that. */
enum { MAX_DIGITS = 36 };

/* digits * 10^exponent */
struct decimal {
    gmon_wide digits;
    int64_t exponent;
    bool too_long;
};

uint64_t gmon_greatest_common_divisor(uint64_t a, uint64_t b)
{
    return gmon_wide_greatest_common_divisor(gmon_wide_unsigned(a), gmon_wide_unsigned(b)).low;
}

static bool shift_left(gmon_wide *digits, int64_t places)
{
    for (; places > 0 && !gmon_wide_is_zero(*digits); places--) {
        *digits = gmon_wide_multiply(*digits, 10);
        if (!gmon_wide_is_less(*digits, GMON_WIDE_MAX))
            return false;
    }
    return true;
}

/* False if the value is too large for a term of a fraction. */
static bool narrow_to_term(gmon_wide value, uint64_t *term)
{
    *term = value.low;
    return value.high == 0 && value.low <= INT64_MAX;
}

static bool parse_decimal(char *text, struct decimal *number)
{
    *number = (struct decimal){0};
    text += *text == '+';
    char *mark = strpbrk(text, "eE");
    if (mark) {
        *mark = '\0';
        if (!g_ascii_string_to_signed(mark + 1, 10, INT32_MIN, INT32_MAX, &number->exponent, NULL))
            return false;
    }
    char *point = strchr(text, '.');
    if (point) {
        size_t decimals = strlen(point + 1);
        memmove(point, point + 1, decimals + 1);
        number->exponent -= (int64_t)decimals;
    }
    size_t end = strlen(text);
    if (end == 0 || strspn(text, "0123456789") != end)
        return false;
    size_t start = strspn(text, "0");
    for (; end > start && text[end - 1] == '0'; end--)
        number->exponent++;
    number->too_long = end - start > MAX_DIGITS;
    for (size_t i = start; i < end && !number->too_long; i++)
        number->digits = gmon_wide_add_product(gmon_wide_signed(text[i] - '0'), number->digits, 10);
    return true;
}

static bool divide(struct decimal above, struct decimal below, struct gmon_fraction *fraction)
{
    int64_t places = gmon_wide_is_zero(above.digits) ? 0 : above.exponent - below.exponent;
    if (above.too_long || below.too_long || !shift_left(&above.digits, places) ||
        !shift_left(&below.digits, -places))
        return false;
    gmon_wide common = gmon_wide_greatest_common_divisor(above.digits, below.digits);
    return narrow_to_term(gmon_wide_divide(above.digits, common).quotient, &fraction->numerator) &&
           narrow_to_term(gmon_wide_divide(below.digits, common).quotient, &fraction->denominator);
}

bool gmon_fraction_parse(const char *what, const char *text, struct gmon_fraction *fraction,
                         GError **error)
{
    g_auto(GStrv) terms = g_strsplit(text, "/", 2);
    struct decimal above;
    struct decimal below = {.digits = gmon_wide_unsigned(1)};
    if (!terms[0] || !parse_decimal(g_strstrip(terms[0]), &above) ||
        (terms[1] && !parse_decimal(g_strstrip(terms[1]), &below)))
        return gmon_fail(error, GMON_ERROR_USAGE,
                         "%s must be a number of 0 or more, such as 2, 0.25 or 1/3, not '%s'", what,
                         text);
    if (gmon_wide_is_zero(below.digits) && !below.too_long)
        return gmon_fail(error, GMON_ERROR_USAGE, "%s divides by zero: '%s'", what, text);
    if (!divide(above, below, fraction))
        return gmon_fail(error, GMON_ERROR_USAGE,
                         "%s has more than the 18 digits that are kept exactly: '%s'", what, text);
    return true;
}

/* Multiplies a term of a fraction; false if it becomes too large. */
static bool multiply_term(uint64_t *term, uint64_t factor)
{
    return narrow_to_term(gmon_wide_multiply(gmon_wide_unsigned(*term), factor), term);
}

bool gmon_fractions_align(struct gmon_fraction *fractions, size_t count)
{
    uint64_t common = 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t denominator = fractions[i].denominator;
        uint64_t lacking = denominator / gmon_greatest_common_divisor(common, denominator);
        if (!multiply_term(&common, lacking))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!multiply_term(&fractions[i].numerator, common / fractions[i].denominator))
            return false;
        fractions[i].denominator = common;
    }
    return true;
}

gmon_wide gmon_apply_factor(struct gmon_scaler *scaler, gmon_wide sum)
{
    uint64_t denominator = scaler->factor.denominator;
    gmon_wide product = gmon_wide_multiply(gmon_wide_magnitude(sum), scaler->factor.numerator);
    struct gmon_wide_division division = gmon_wide_divide(product, gmon_wide_unsigned(denominator));
    uint64_t rest = division.rest.low;
    gmon_wide rounded = gmon_wide_add(division.quotient, gmon_wide_signed(2 * rest >= denominator));
    scaler->rounded += rest != 0;
    scaler->vanished += rest != 0 && gmon_wide_is_zero(rounded);
    return gmon_wide_is_negative(sum) ? gmon_wide_negate(rounded) : rounded;
}
