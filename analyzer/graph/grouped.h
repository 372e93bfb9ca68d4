/* The graph of --by, whose rows are threads, processes or modules.
 *
 * A symspec that names such a row filters it as it would any other. A symspec that names functions
 * is applied to the functions first, and what the call graph of those would show is then grouped.
 * So `--by=process -n F` gives each process's time under F. */
#ifndef ANALYZER_GRAPH_GROUPED_H
#define ANALYZER_GRAPH_GROUPED_H

#include "analyzer/graph/graph.h"

/* As graph_assemble(), but the graph has new tables, which the caller must clear. */
struct graph graph_assemble_grouped(struct resolved_profile *profile, struct selection *selection,
                                    const struct graph_options *options);

#endif
