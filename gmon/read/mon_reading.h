/* One way to read a mon.out: a variant, a word size and a byte order, and how well they fit. */
#ifndef GMON_READ_MON_READING_H
#define GMON_READ_MON_READING_H

#include "gmon/read/formats.h"

enum mon_variant { MON_V7, MON_V9, MON_SYSV, MON_COHERENT286, MON_COHERENT386, MON_VARIANTS };

/* From worst to best. */
enum mon_fit {
    MON_NO_FIT,
    MON_OTHER_PROGRAM, /* well formed, but its addresses are not the executable's */
    MON_CUT,
    MON_TRAILING_BYTES, /* something follows the last bin */
    MON_EXACT,
};

struct mon_reading {
    enum mon_variant variant;
    struct gmon_target target; /* the word is that of the file's fields */

    enum mon_fit fit;
    bool has_calls_in_range;      /* it has call records, and all lie in the range of its header */
    GError *problem;              /* set if the fit is worse than MON_TRAILING_BYTES */
    struct gmon_profile *profile; /* as much as was read */
    size_t trailing_bytes;
};

static inline bool mon_is_coherent(enum mon_variant variant)
{
    return variant == MON_COHERENT286 || variant == MON_COHERENT386;
}

/* The caller sets `variant` and `target`, and zeroes the rest. This reads the file with that layout
 * and fills in the rest. */
void mon_reading_try(struct mon_reading *reading, const struct gmon_input *input);
void mon_reading_clear(struct mon_reading *reading);

#endif
