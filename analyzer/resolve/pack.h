/* Stores in a profile the names that its reports need, so that it opens with no binary.
 *
 * For each module it stores the functions that hold the profile's addresses, and at those addresses
 * the source lines, the inlined calls and the restored tail calls. It stores no source text. A
 * module whose binary is missing keeps the names that it has. */
#ifndef ANALYZER_RESOLVE_PACK_H
#define ANALYZER_RESOLVE_PACK_H

#include "gmon/model/profile.h"

struct program;

/* `program` must have been made for `profile`. With `system_lines` unset, only function names are
 * stored for the system's libraries, whose debug information takes long to read. Fails if the
 * profile cannot be resolved. */
bool pack_profile(struct gmon_profile *profile, struct program *program, bool system_lines,
                  GPtrArray *notices, GError **error);

/* Packs the sum of a recording, from the binaries at its recorded paths. It stores no lines for the
 * system's libraries, and never contacts debuginfod. A failure leaves a notice. */
void pack_recording(struct gmon_profile *sum, GPtrArray *notices);

#endif
