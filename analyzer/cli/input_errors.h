/* Says why an executable or a profile could not be opened, and what to do about it. */
#ifndef ANALYZER_CLI_INPUT_ERRORS_H
#define ANALYZER_CLI_INPUT_ERRORS_H

#include "analyzer/symbols/image.h"

/* Explains why the executable `path` did not open, which `failure` says in short. `first_profile`
 * may be NULL. Sets `error` and returns false. */
bool explain_bad_executable(const char *path, const char *first_profile, const GError *failure,
                            GError **error);
/* Explains why there is no profile. `executable` may be NULL. Sets `error` and returns false. */
bool explain_missing_profile(const struct image *executable, GError **error);

#endif
