/* Exact weights and scale factors. A weighted sum is kept as a wide integer over the weights'
 * common denominator, and is divided and rounded once, when it is written. */
#ifndef GMON_FRACTION_H
#define GMON_FRACTION_H

#include "gmon/base/error.h"
#include "gmon/base/wide.h"

/* Both terms are at most INT64_MAX, and the denominator is not 0. */
struct gmon_fraction {
    uint64_t numerator, denominator;
};

/* Takes "3", "0.25", "1e-3", or two such numbers around a "/", and gives lowest terms. The error
 * is a GMON_ERROR_USAGE that starts with `what`. */
bool gmon_fraction_parse(const char *what, const char *text, struct gmon_fraction *fraction,
                         GError **error);

uint64_t gmon_greatest_common_divisor(uint64_t a, uint64_t b);

/* Brings the fractions to their least common denominator; false if a term would be too large. */
bool gmon_fractions_align(struct gmon_fraction *fractions, size_t count);

/* A factor, and how many of the counts scaled by it came out inexact. */
struct gmon_scaler {
    struct gmon_fraction factor;
    uint64_t rounded;
    uint64_t vanished; /* rounded to 0 */
    uint64_t saturated;
};

/* `sum` times the factor, rounded half away from 0. */
gmon_wide gmon_apply_factor(struct gmon_scaler *scaler, gmon_wide sum);

/* Like gmon_apply_factor(), but clamps the result to the range from -most - 1 to `most`. Returns
 * its lower 64 bits, which the caller casts to the type of its count. */
static inline uint64_t gmon_scale(struct gmon_scaler *scaler, gmon_wide sum, uint64_t most)
{
    if (scaler->factor.numerator != scaler->factor.denominator)
        sum = gmon_apply_factor(scaler, sum);
    if (G_LIKELY(sum.high == 0 && sum.low <= most) || (sum.high == -1 && sum.low >= ~most))
        return sum.low;
    scaler->saturated++;
    return gmon_wide_is_negative(sum) ? ~most : most;
}

#endif
