/* gprof's way of naming code: "name", "file.c", "file.c:name", "file.c:12", "12", or "" for all. */
#ifndef ANALYZER_GRAPH_FILTER_SYMSPEC_H
#define ANALYZER_GRAPH_FILTER_SYMSPEC_H

#include "analyzer/resolve/profile.h"

/* Returns a new array that tells, for each function of `tables`, whether `text` names it. Returns
 * NULL if it names none. If no mangled name fits, readable names are tried, with or without their
 * parameter lists; then short names; and then `text` as a pattern with the wildcards * and ?. */
bool *symspec_match(const struct resolved_profile *profile, const struct profile_tables *tables,
                    const char *text);

/* The part of `text` that would name a function or a file, without a "file.c:" before it. */
const char *symspec_name_part(const char *text);

#endif
