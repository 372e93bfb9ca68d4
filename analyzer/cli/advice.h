/* Says why a report is empty or not to be trusted, and what to do about it. */
#ifndef ANALYZER_CLI_ADVICE_H
#define ANALYZER_CLI_ADVICE_H

#include "analyzer/cli/inputs.h"
#include "analyzer/graph/graph.h"

/* Adds a notice if the executable is stripped. Fails if nothing in it could be given a name. */
bool advice_on_symbols(const struct inputs *inputs, GError **error);

/* Adds notices on what the profile lacks, and on rows that stand for several functions. */
void advice_on_graph(const struct inputs *inputs, const struct graph *graph);

/* For a report that lists functions which never ran: adds a notice if they are not known. */
void advice_on_idle_functions(const struct resolved_profile *profile);

/* Adds the lines of report_summary() as notices, with the profile's path in their commands. */
void advice_with_summary(const struct inputs *inputs, const struct graph *graph);

/* Returns a new string that a shell reads as the one word `text`. */
char *advice_shell_word(const char *text);

#endif
