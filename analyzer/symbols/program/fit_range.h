/* Compares the range of a profile's histogram with the layout of an executable. */
#ifndef ANALYZER_SYMBOLS_FIT_RANGE_H
#define ANALYZER_SYMBOLS_FIT_RANGE_H

#include "analyzer/symbols/fit.h"

/* The profile's addresses minus the link-time ones. It is 0 for most profiles. */
uint64_t fit_range_slide(const struct fit *fit, const struct gmon_profile *profile);

/* True if the histogram has the shape of glibc's, and the executable suggests that glibc wrote it.
 */
bool fit_range_is_glibc(const struct fit *fit, const struct gmon_profile *profile);

/* True if any histogram overlaps the executable's code. */
bool fit_range_covers_code(const struct fit *fit, const struct gmon_profile *profile);

/* Returns a new string that says why the executable's C library cannot have chosen this range, or
 * NULL. `calls_agree` says that the recorded calls clearly fit the executable; a range that the
 * program may have chosen by itself is then accepted. */
char *fit_range_objection(const struct fit *fit, const struct gmon_profile *profile,
                          bool calls_agree);

#endif
