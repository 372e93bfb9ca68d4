#include "analyzer/graph/grouped.h"

#include "analyzer/graph/assemble.h"

struct split_symspecs {
    struct symspec_lists of_groups[FILTER_KINDS], of_functions[FILTER_KINDS];
};

static void split_list(const struct resolved_profile *profile, const struct profile_tables *groups,
                       enum graph_filter filter, const GPtrArray *list, GPtrArray **of_groups,
                       GPtrArray **of_functions)
{
    *of_groups = g_ptr_array_new();
    *of_functions = g_ptr_array_new();
    for (guint i = 0; list && i < list->len; i++) {
        bool names_groups = filter_names_anything(profile, groups, filter, list->pdata[i]);
        g_ptr_array_add(names_groups ? *of_groups : *of_functions, list->pdata[i]);
    }
}

static struct split_symspecs split_symspecs_new(const struct resolved_profile *profile,
                                                const struct profile_tables *groups,
                                                const struct symspec_lists all[FILTER_KINDS])
{
    struct split_symspecs split;
    for (enum graph_filter i = 0; i < FILTER_KINDS; i++) {
        split_list(profile, groups, i, all[i].include, &split.of_groups[i].include,
                   &split.of_functions[i].include);
        split_list(profile, groups, i, all[i].exclude, &split.of_groups[i].exclude,
                   &split.of_functions[i].exclude);
    }
    return split;
}

static void split_symspecs_clear(struct split_symspecs *split)
{
    for (enum graph_filter i = 0; i < FILTER_KINDS; i++) {
        g_ptr_array_unref(split->of_groups[i].include);
        g_ptr_array_unref(split->of_groups[i].exclude);
        g_ptr_array_unref(split->of_functions[i].include);
        g_ptr_array_unref(split->of_functions[i].exclude);
    }
}

/* Groups the samples and calls that a graph of functions shows. */
static struct profile_tables group_what_is_shown(const struct graph *graph)
{
    const struct profile_tables *all = &graph->tables;
    g_autofree struct sample *samples = g_new(struct sample, (size_t)all->sample_count + 1);
    g_autofree struct call *calls = g_new(struct call, (size_t)all->call_count + 1);
    struct profile_tables shown = *all;
    shown.samples = samples;
    shown.calls = calls;
    shown.sample_count = shown.call_count = 0;
    for (uint32_t i = 0; i < all->sample_count; i++) {
        struct sample sample = graph_counted_sample(graph, i);
        if (sample.value > 0 && graph->rows[sample.function].shown)
            samples[shown.sample_count++] = sample;
    }
    for (uint32_t i = 0; i < all->call_count; i++) {
        const struct graph_row *callee = &graph->rows[all->calls[i].callee];
        bool is_dropped = all->calls[i].caller != GMON_NONE && graph->call_arcs[i] == GMON_NONE;
        if (!is_dropped && callee->shown && graph_row_passes(callee, FILTER_FLAT))
            calls[shown.call_count++] = all->calls[i];
    }
    return group_tables(graph->profile, &shown, graph->options->grouping);
}

/* Adds to `graph` what the filters found in the graph of functions that it was made from. */
static void inherit_findings(struct graph *graph, struct graph *functions)
{
    for (guint i = 0; i < functions->unmatched->len; i++)
        g_ptr_array_add(graph->unmatched, g_strdup(functions->unmatched->pdata[i]));
    if (!graph->dropped_records)
        graph->dropped_records = g_steal_pointer(&functions->dropped_records);
    for (guint i = 0; functions->dropped_records && i < graph->profile->source->arcs->len; i++)
        graph->dropped_records[i] |= functions->dropped_records[i];
}

struct graph graph_assemble_grouped(struct resolved_profile *profile, struct selection *selection,
                                    const struct graph_options *options)
{
    struct profile_tables groups = group_tables(profile, &selection->tables, options->grouping);
    struct split_symspecs split = split_symspecs_new(profile, &groups, options->filters);
    struct graph graph;
    if (any_symspecs_given(split.of_functions)) {
        struct graph functions =
            graph_assemble(profile, selection, options, &selection->tables, split.of_functions);
        profile_tables_clear(&groups);
        groups = group_what_is_shown(&functions);
        graph = graph_assemble(profile, selection, options, &groups, split.of_groups);
        inherit_findings(&graph, &functions);
        graph_disassemble(&functions);
    } else {
        graph = graph_assemble(profile, selection, options, &groups, split.of_groups);
    }
    split_symspecs_clear(&split);
    return graph;
}
