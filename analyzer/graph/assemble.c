#include "analyzer/graph/assemble.h"

#include "analyzer/graph/phases/estimate.h"
#include "analyzer/graph/phases/measure.h"
#include "analyzer/graph/phases/self_times.h"
#include "analyzer/graph/phases/visibility.h"

static void add_rows(struct graph *graph, const struct arc_graph *arcs, const struct cycles *cycles,
                     const struct filters *filters, const struct self_times *self)
{
    graph->row_count = arcs->row_count;
    graph->rows = g_new(struct graph_row, (size_t)graph->row_count + 1);
    for (uint32_t i = 0; i < graph->row_count; i++) {
        const struct arc_node *node = &arcs->nodes[i];
        graph->rows[i] = (struct graph_row){.calls = node->calls,
                                            .recursive_calls = node->recursive_calls,
                                            .self = self->all[i],
                                            .first_in = node->first_in,
                                            .in_count = node->in_count,
                                            .first_out = node->first_out,
                                            .out_count = node->out_count,
                                            .cycle = cycles->cycle_of[i],
                                            .passes = filters->passes[i]};
    }
    graph->flat_total = self->total;
}

static void add_cycles(struct graph *graph, const struct cycles *cycles)
{
    graph->cycle_count = cycles->count;
    graph->cycles = g_new(struct graph_cycle, (size_t)graph->cycle_count + 1);
    for (uint32_t i = 0; i < graph->cycle_count; i++) {
        const struct cycle *cycle = &cycles->list[i];
        graph->cycles[i] = (struct graph_cycle){.first_member = cycle->first_member,
                                                .member_count = cycle->member_count,
                                                .calls = cycle->calls,
                                                .recursive_calls = cycle->recursive_calls};
    }
}

static void add_visibility(struct graph *graph, const struct visibility *visibility)
{
    for (uint32_t i = 0; i < graph->row_count; i++)
        graph->rows[i].shown = visibility->rows[i];
    for (uint32_t i = 0; i < graph->cycle_count; i++)
        graph->cycles[i].shown = visibility->cycles[i];
}

/* Adds the times of rows and cycles. */
static void add_times(struct graph *graph, const struct call_times *times)
{
    for (uint32_t i = 0; i < graph->row_count; i++) {
        graph->rows[i].graph_self += times->rows[i].self;
        graph->rows[i].graph_children += times->rows[i].children;
        graph->rows[i].children += times->flat_children[i];
    }
    for (uint32_t i = 0; i < graph->cycle_count; i++) {
        graph->cycles[i].graph_self += times->cycles[i].self;
        graph->cycles[i].graph_children += times->cycles[i].children;
    }
    graph->graph_total += times->total;
}

static bool *find_dropped_records(const struct graph *graph)
{
    bool *dropped = g_new0(bool, (size_t)graph->profile->source->arcs->len + 1);
    for (uint32_t i = 0; i < graph->tables.call_count; i++)
        if (graph->tables.calls[i].caller != GMON_NONE && graph->call_arcs[i] == GMON_NONE)
            dropped[graph->tables.calls[i].record] = true;
    return dropped;
}

/* Arcs take most of a large graph's memory, so their times are not copied. Without stacks they are
 * the estimate's own. */
static void add_measured_times(struct graph *graph, struct call_times measured)
{
    add_times(graph, &measured);
    for (uint32_t i = 0; graph->estimate.arcs && i < graph->arc_count; i++) {
        measured.arcs[i].self += graph->estimate.arcs[i].self;
        measured.arcs[i].children += graph->estimate.arcs[i].children;
    }
    graph->arc_times = g_steal_pointer(&measured.arcs);
    call_times_clear(&measured);
}

static void run_phases(struct graph *graph, const struct filters *filters)
{
    const struct profile_tables *tables = &graph->tables;
    graph->stacks = stack_tree_new(tables, filters);
    struct self_times self = self_times_new(tables, filters);
    struct arc_graph arcs = arc_graph_new(tables, filters, &graph->stacks, graph->measured);
    struct cycles cycles = cycles_find(&arcs, tables->functions);
    struct visibility visibility = visibility_find(&arcs, &cycles, filters);
    add_rows(graph, &arcs, &cycles, filters, &self);
    add_cycles(graph, &cycles);
    add_visibility(graph, &visibility);
    if (self.stackless_total > 0) {
        graph->estimate = estimate_times(&arcs, &cycles, filters, self.stackless);
        add_times(graph, &graph->estimate);
        graph->stackless_self = g_steal_pointer(&self.stackless);
    }
    graph->arc_count = arcs.arc_count;
    graph->arc_times = graph->estimate.arcs;
    if (graph->measured || !graph->estimate.arcs)
        add_measured_times(graph, measure_times(&arcs, &cycles, &graph->stacks));
    graph->arcs = g_steal_pointer(&arcs.arcs);
    graph->arcs_in = g_steal_pointer(&arcs.arcs_in);
    graph->arcs_out = g_steal_pointer(&arcs.arcs_out);
    graph->call_arcs = g_steal_pointer(&arcs.call_arcs);
    graph->frame_arcs = g_steal_pointer(&arcs.frame_arcs);
    graph->members = g_steal_pointer(&cycles.members);
    graph->by_address = g_steal_pointer(&cycles.by_address);
    visibility_clear(&visibility);
    cycles_clear(&cycles);
    arc_graph_clear(&arcs);
    self_times_clear(&self);
}

struct graph graph_assemble(struct resolved_profile *profile, struct selection *selection,
                            const struct graph_options *options,
                            const struct profile_tables *tables,
                            const struct symspec_lists filters[FILTER_KINDS])
{
    struct graph graph = {.profile = profile,
                          .selection = selection,
                          .options = options,
                          .tables = *tables,
                          .metric = profile->metric,
                          .measured = profile->has_stacks};
    struct filters matched = filters_match(
        profile, tables, filters, options->unmatched == UNMATCHED_IS_IGNORED, profile->notices);
    run_phases(&graph, &matched);
    if (symspecs_given(&filters[FILTER_ARCS]))
        graph.dropped_records = find_dropped_records(&graph);
    graph.unmatched = g_ptr_array_ref(matched.unmatched);
    filters_clear(&matched);
    return graph;
}

void graph_disassemble(struct graph *graph)
{
    if (graph->arc_times != graph->estimate.arcs)
        g_free(graph->arc_times);
    void *arrays[] = {graph->rows,       graph->arcs,          graph->cycles,
                      graph->arcs_in,    graph->arcs_out,      graph->members,
                      graph->by_address, graph->call_arcs,     graph->dropped_records,
                      graph->frame_arcs, graph->stackless_self};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    stack_tree_clear(&graph->stacks);
    call_times_clear(&graph->estimate);
    g_ptr_array_unref(graph->unmatched);
}
