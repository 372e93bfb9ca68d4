/* Stores in a profile the names that its reports need, so that it opens with no binary.
 *
 * For each module it stores the functions that hold the profile's addresses, and at those addresses
 * the source lines, the inlined calls and the restored tail calls. It stores no source text. A
 * module whose binary is missing keeps the names that it has. */
#ifndef ANALYZER_RESOLVE_PACK_H
#define ANALYZER_RESOLVE_PACK_H

#include "gmon/model/profile.h"

struct program;

enum pack_effort {
    PACK_THOROUGHLY,
    /* Only function names are stored for the system's libraries, whose debug information takes long
     * to read, and less is stored of functions that never ran. */
    PACK_QUICKLY,
};

/* `program` must have been made for `profile`. Fails if the profile cannot be resolved. */
bool pack_profile(struct gmon_profile *profile, struct program *program, enum pack_effort effort,
                  GPtrArray *notices, GError **error);

/* Packs the sum of a recording quickly, from the binaries and JIT maps at its recorded paths. It
 * never contacts debuginfod. A failure leaves a notice. */
void pack_recording(struct gmon_profile *sum, GPtrArray *notices);

#endif
