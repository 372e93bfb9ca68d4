/* Runs the phases on one set of tables, and puts their results together. */
#ifndef ANALYZER_GRAPH_ASSEMBLE_H
#define ANALYZER_GRAPH_ASSEMBLE_H

#include "analyzer/graph/graph.h"

/* Returns a graph that borrows the selection, the options and the arrays of `tables`. The symspecs
 * are `filters`, not those of the options. */
struct graph graph_assemble(struct resolved_profile *profile, struct selection *selection,
                            const struct graph_options *options,
                            const struct profile_tables *tables,
                            const struct symspec_lists filters[FILTER_KINDS]);

/* Frees what graph_assemble() allocated. */
void graph_disassemble(struct graph *graph);

#endif
