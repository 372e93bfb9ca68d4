/* Short forms of demangled C++ and Rust names, for screens and pictures. A symspec accepts each. */
#ifndef ANALYZER_REPORT_EXPORT_SHORT_NAME_H
#define ANALYZER_REPORT_EXPORT_SHORT_NAME_H

#include <stddef.h>

/* Returns a short form of each of the `count` names, in their order, for g_strfreev().
 *
 * A short form is the function with its innermost scope: "lexer::get". Where different names would
 * get the same, each also gets the scopes, template arguments or parameters that tell it from the
 * others: "vector<int>::size". So two results are equal only if their names are. Text that is no
 * C++ or Rust function's name is copied whole. */
char **short_names_new(const char *const *names, size_t count);

/* The short form of one name, whatever other names there are. NULL if the name is short enough as
 * it is, or has no short form. Free it. */
char *short_name_new(const char *name);

#endif
