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

gmon_wide gmon_greatest_common_divisor(gmon_wide a, gmon_wide b)
{
    while (b) {
        gmon_wide rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static bool shift_left(gmon_wide *digits, int64_t places)
{
    for (; places > 0 && *digits; places--)
        if (__builtin_mul_overflow(*digits, 10, digits))
            return false;
    return true;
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
        number->digits = number->digits * 10 + (text[i] - '0');
    return true;
}

static bool divide(struct decimal above, struct decimal below, struct gmon_fraction *fraction)
{
    int64_t places = above.digits ? above.exponent - below.exponent : 0;
    if (above.too_long || below.too_long || !shift_left(&above.digits, places) ||
        !shift_left(&below.digits, -places))
        return false;
    gmon_wide common = gmon_greatest_common_divisor(above.digits, below.digits);
    above.digits /= common;
    below.digits /= common;
    *fraction = (struct gmon_fraction){(uint64_t)above.digits, (uint64_t)below.digits};
    return above.digits <= INT64_MAX && below.digits <= INT64_MAX;
}

bool gmon_fraction_parse(const char *what, const char *text, struct gmon_fraction *fraction,
                         GError **error)
{
    g_auto(GStrv) terms = g_strsplit(text, "/", 2);
    struct decimal above;
    struct decimal below = {.digits = 1};
    if (!terms[0] || !parse_decimal(g_strstrip(terms[0]), &above) ||
        (terms[1] && !parse_decimal(g_strstrip(terms[1]), &below)))
        return gmon_fail(error, GMON_ERROR_USAGE,
                         "%s must be a number of 0 or more, such as 2, 0.25 or 1/3, not '%s'", what,
                         text);
    if (!below.digits && !below.too_long)
        return gmon_fail(error, GMON_ERROR_USAGE, "%s divides by zero: '%s'", what, text);
    if (!divide(above, below, fraction))
        return gmon_fail(error, GMON_ERROR_USAGE,
                         "%s has more than the 18 digits that are kept exactly: '%s'", what, text);
    return true;
}

bool gmon_fractions_align(struct gmon_fraction *fractions, size_t count)
{
    gmon_wide common = 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t denominator = fractions[i].denominator;
        common *= denominator / gmon_greatest_common_divisor(common, denominator);
        if (common == 0 || common > INT64_MAX)
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        gmon_wide numerator = common / fractions[i].denominator * fractions[i].numerator;
        if (numerator > INT64_MAX)
            return false;
        fractions[i] = (struct gmon_fraction){(uint64_t)numerator, (uint64_t)common};
    }
    return true;
}

gmon_wide gmon_apply_factor(struct gmon_scaler *scaler, gmon_wide sum)
{
    gmon_wide product;
    if (__builtin_mul_overflow(sum, (gmon_wide)scaler->factor.numerator, &product))
        product = sum < 0 ? -GMON_WIDE_MAX : GMON_WIDE_MAX;
    gmon_wide denominator = scaler->factor.denominator;
    /* Nearly every product fits the processor's own division, which is several times quicker. */
    bool is_narrow = product >= 0 && product <= UINT64_MAX;
    gmon_wide quotient = is_narrow ? (gmon_wide)((uint64_t)product / scaler->factor.denominator)
                                   : product / denominator;
    gmon_wide rest = product - quotient * denominator;
    if (2 * ABS(rest) >= denominator)
        quotient += product < 0 ? -1 : 1;
    scaler->rounded += rest != 0;
    scaler->vanished += rest != 0 && quotient == 0;
    return quotient;
}
