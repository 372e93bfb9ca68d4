/* Says why functions lack their names, and what to do about it. Notices go to the inputs. */
#ifndef ANALYZER_CLI_NAME_ADVICE_H
#define ANALYZER_CLI_NAME_ADVICE_H

#include "analyzer/cli/inputs.h"
#include "analyzer/graph/graph.h"

/* Fails if the executable is stripped and nothing in the profile could be given a name. */
bool check_for_names(const struct inputs *inputs, GError **error);

/* Adds notices on stripped modules and on JIT code, if much of the graph lacks names for that
 * reason. */
void advise_on_missing_names(const struct inputs *inputs, const struct graph *graph);
/* The same for JIT code alone, whose remedy is to record again. */
void advise_on_jit_code(const struct inputs *inputs, const struct graph *graph);

/* Adds notices on the rows that stand for several functions, if any of those has `least_share` of
 * the time or of the calls. */
void advise_on_folded_functions(const struct inputs *inputs, const struct graph *graph,
                                double least_share);

/* For a report that lists functions which never ran: adds a notice if they are not known. */
void advise_on_idle_functions(const struct inputs *inputs, const struct graph *graph);

/* True if the name of one of the profile's modules starts with `prefix`. */
bool profile_has_module(const struct resolved_profile *profile, const char *prefix);

/* True if the program ran code from a JIT compiler, with or without names. */
bool runs_jit_code(const struct graph *graph);

#endif
