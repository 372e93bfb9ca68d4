/* From a profile to the finished graph. */
#ifndef ANALYZER_GRAPH_BUILD_H
#define ANALYZER_GRAPH_BUILD_H

#include "analyzer/graph/graph.h"

/* Resolves the profile, selects from it and runs the phases. The graph borrows all its arguments
 * but `error`, and `notices` may be NULL. */
struct graph *graph_build(const struct gmon_profile *profile, struct program *program,
                          const struct graph_options *options, GPtrArray *notices, GError **error);
/* Builds another graph of the same profile, without repeating its notices. */
struct graph *graph_rebuild(const struct graph *graph, const struct graph_options *options,
                            GError **error);
void graph_free(struct graph *graph);
typedef struct graph Graph; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

#endif
