/* Says why a report is missing, empty or not to be trusted, and what to do about it. */
#ifndef ANALYZER_CLI_ADVICE_H
#define ANALYZER_CLI_ADVICE_H

#include "analyzer/cli/inputs.h"

/* Each of these two sets `error` and returns false. */
/* `failure` says why `path` did not open. `first_profile` may be NULL. */
bool advice_on_executable(const char *path, const char *first_profile, const GError *failure,
                          GError **error);
/* `executable` may be NULL. */
bool advice_on_missing_profile(const struct image *executable, GError **error);

/* Adds notices on what the inputs lack. Fails if nothing in them could be given a name. */
bool advice_on_inputs(const struct inputs *inputs, GError **error);

#endif
