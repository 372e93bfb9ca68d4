#include "analyzer/graph/build.h"

#include "analyzer/graph/assemble.h"
#include "analyzer/graph/filter/near_names.h"
#include "analyzer/graph/grouped.h"
#include "analyzer/resolve/resolve.h"

/* Idle functions are needed to list them, to name them in a symspec, and to number the rows as
 * gprof does. Groups have no use for details within a function. */
static struct resolve_options details_needed(const struct gmon_profile *profile,
                                             const struct graph_options *options)
{
    struct resolve_options needed = options->resolve;
    bool is_grouped = options->grouping != GROUP_NONE;
    needed.idle_functions =
        any_symspecs_given(options->filters) ||
        (!is_grouped && (options->selection.unused || !profile_has_stacks(profile)));
    if (is_grouped)
        needed.by_line = needed.inlines = needed.static_calls = false;
    return needed;
}

struct graph *graph_build(const struct gmon_profile *profile, struct program *program,
                          const struct graph_options *options, GPtrArray *notices, GError **error)
{
    struct resolve_options needed = details_needed(profile, options);
    struct resolved_profile *resolved = resolve_profile(profile, program, &needed, notices, error);
    struct selection *selection =
        resolved ? selection_new(resolved, &options->selection, error) : NULL;
    if (!selection) {
        resolved_profile_free(resolved);
        return NULL;
    }
    g_autoptr(Graph) graph = g_new(struct graph, 1);
    *graph = options->grouping == GROUP_NONE ? graph_assemble(resolved, selection, options,
                                                              &selection->tables, options->filters)
                                             : graph_assemble_grouped(resolved, selection, options);
    if (options->unmatched == UNMATCHED_FAILS && graph->unmatched->len > 0) {
        fail_with_near_names(resolved, &selection->tables, graph->unmatched->pdata[0], error);
        return NULL;
    }
    if (graph->measured && graph->estimate.rows)
        gmon_notice(notices, "some of the samples have no stacks; their callers are estimated from "
                             "the call counts");
    return g_steal_pointer(&graph);
}

struct graph *graph_rebuild(const struct graph *graph, const struct graph_options *options,
                            GError **error)
{
    return graph_build(graph->profile->source, graph->profile->program, options, NULL, error);
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    graph_disassemble(graph);
    if (graph->options->grouping != GROUP_NONE)
        profile_tables_clear(&graph->tables);
    selection_free(graph->selection);
    resolved_profile_free(graph->profile);
    g_free(graph);
}
