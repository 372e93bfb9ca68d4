/* The loose ways in which a user may write the name of a function. */
#ifndef ANALYZER_BASE_NAME_MATCH_H
#define ANALYZER_BASE_NAME_MATCH_H

#include <stdbool.h>
#include <string.h>

/* True if `text` is the demangled `name` with scopes, template arguments or parameters left out.
 * Every short name that a report prints for `name` passes. */
bool name_is_short_for(const char *text, const char *name);

/* The length of the demangled `name` without its own parameter list and what follows that. */
size_t name_length_before_parameters(const char *name);

static inline bool has_wildcard(const char *text)
{
    return strpbrk(text, "*?") != NULL;
}

/* True if `pattern`, in which * is any text and ? any character, matches all of `text`. */
bool text_matches_wildcard(const char *pattern, const char *text);

/* True if such a pattern matches `name` without template arguments and parameters, from the start
 * of any of its scopes. So "lexer::*" and "scan_*" both match "json::lexer<char>::scan_string()".
 */
bool name_matches_wildcard(const char *pattern, const char *name);

#endif
