/* The options that shape the call graph and its symbols, for every command that builds one. */
#ifndef ANALYZER_CLI_GRAPH_OPTIONS_H
#define ANALYZER_CLI_GRAPH_OPTIONS_H

#include "analyzer/cli/inputs.h"
#include "analyzer/graph/options.h"

/* They set a struct graph_options, which graph_options_clear() frees. */
extern const struct cli_option graph_options[];
void graph_options_clear(struct graph_options *graph);

/* They set a struct image_options. */
extern const struct cli_option symbol_options[];

/* Makes the sum of several inputs keep apart the processes or threads that `graph` tells apart. */
void graph_options_prepare_inputs(const struct graph_options *graph, struct inputs *inputs);

#endif
