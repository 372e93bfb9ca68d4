/* Names for pictures, where a demangled template would show only its namespace. */
#ifndef ANALYZER_REPORT_EXPORT_SHORT_NAME_H
#define ANALYZER_REPORT_EXPORT_SHORT_NAME_H

/* A long C++ or Rust name without its return type, template arguments and parameters, and with
 * only its innermost scope: "lexer::get". NULL if the name is best left alone. Free it. */
char *short_name_new(const char *name);

#endif
