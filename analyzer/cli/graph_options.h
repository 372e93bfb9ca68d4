/* The options that shape the call graph and its symbols, for every command that builds one. */
#ifndef ANALYZER_CLI_GRAPH_OPTIONS_H
#define ANALYZER_CLI_GRAPH_OPTIONS_H

#include "analyzer/cli/inputs.h"
#include "analyzer/graph/build.h"

/* They set a struct graph_options, which graph_options_clear() frees. */
extern const struct cli_option graph_options[];
/* A command takes one of these beside them. In gprof, --time is the long form of -n, and with the
 * second it still is, for any word that names no kind of time. */
extern const struct cli_option time_option[], gprof_time_option[];
void graph_options_clear(struct graph_options *graph);

/* They set a struct image_options. */
extern const struct cli_option symbol_options[];

/* Makes the sum of several inputs keep apart the processes or threads that `graph` tells apart. */
void graph_options_prepare_inputs(const struct graph_options *graph, struct inputs *inputs);

/* Builds the graph of inputs that are open. It borrows both arguments. */
struct graph *graph_options_build(const struct graph_options *graph, const struct inputs *inputs,
                                  GError **error);

#endif
