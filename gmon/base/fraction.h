/* Exact weights and scale factors. A weighted sum is kept as a wide integer over the weights'
 * common denominator, and is divided and rounded once, when it is written. */
#ifndef GMON_FRACTION_H
#define GMON_FRACTION_H

#include "gmon/base/error.h"

#ifndef __SIZEOF_INT128__
#error "The analyzer needs a 64-bit processor. -DARCPROF_ANALYZER=OFF builds the runtime alone."
#endif

/* Holds any 64-bit count times any term of a fraction. */
__extension__ typedef __int128 gmon_wide;
#define GMON_WIDE_MAX ((gmon_wide)INT64_MAX << 64 | UINT64_MAX)

/* Both terms are at most INT64_MAX, and the denominator is not 0. */
struct gmon_fraction {
    uint64_t numerator, denominator;
};

/* Takes "3", "0.25", "1e-3", or two such numbers around a "/", and gives lowest terms. The error
 * is a GMON_ERROR_USAGE that starts with `what`. */
bool gmon_fraction_parse(const char *what, const char *text, struct gmon_fraction *fraction,
                         GError **error);

gmon_wide gmon_greatest_common_divisor(gmon_wide a, gmon_wide b);

/* Brings the fractions to their least common denominator; false if a term would be too large. */
bool gmon_fractions_align(struct gmon_fraction *fractions, size_t count);

/* Adds with saturation. The limit is so high that a saturated sum still exceeds 64 bits after it is
 * divided by any denominator, so the saturation is always noticed. */
static inline gmon_wide gmon_wide_add(gmon_wide a, gmon_wide b)
{
    gmon_wide sum;
    if (__builtin_add_overflow(a, b, &sum))
        return b < 0 ? -GMON_WIDE_MAX : GMON_WIDE_MAX;
    return sum;
}

/* A factor, and how many of the counts scaled by it came out inexact. */
struct gmon_scaler {
    struct gmon_fraction factor;
    uint64_t rounded;
    uint64_t vanished; /* rounded to 0 */
    uint64_t saturated;
};

/* `sum` times the factor, rounded half away from 0. */
gmon_wide gmon_apply_factor(struct gmon_scaler *scaler, gmon_wide sum);

/* Like gmon_apply_factor(), but clamps the result to the range from -most - 1 to `most`. */
static inline gmon_wide gmon_scale(struct gmon_scaler *scaler, gmon_wide sum, uint64_t most)
{
    if (scaler->factor.numerator != scaler->factor.denominator)
        sum = gmon_apply_factor(scaler, sum);
    if (G_LIKELY(sum >= -(gmon_wide)most - 1 && sum <= most))
        return sum;
    scaler->saturated++;
    return sum < 0 ? -(gmon_wide)most - 1 : most;
}

#endif
