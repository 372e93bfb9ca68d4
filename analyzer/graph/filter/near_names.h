/* What the user may have meant by a symspec that matches nothing. */
#ifndef ANALYZER_GRAPH_FILTER_NEAR_NAMES_H
#define ANALYZER_GRAPH_FILTER_NEAR_NAMES_H

#include "analyzer/resolve/profile.h"

/* Sets `error` to say that `symspec` matches no function of `tables`, and to suggest the names of
 * up to three functions or source files that are like it. Returns false. */
bool fail_with_near_names(const struct resolved_profile *profile,
                          const struct profile_tables *tables, const char *symspec, GError **error);

#endif
