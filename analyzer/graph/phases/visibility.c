#include "analyzer/graph/phases/visibility.h"

#include <string.h>

struct search {
    const struct arc_graph *graph;
    const struct cycles *cycles;
    const struct filters *filters;
    struct visibility shown;
};

/* Shows a component, which is a cycle or a single row, if one of its callers is shown. As in gprof,
 * a member of a cycle does not show the other members. */
static void inherit_from_callers(struct search *search, const uint32_t *rows, uint32_t count)
{
    const struct arc_graph *graph = search->graph;
    bool has_callers = false, has_shown_caller = false, has_shown_member = false;
    for (uint32_t m = 0; m < count; m++) {
        const struct arc_node *node = &graph->nodes[rows[m]];
        for (uint32_t i = 0; i < node->in_count && !has_shown_caller; i++) {
            const struct arc *arc = &graph->arcs[graph->arcs_in[node->first_in + i]];
            if (arc_enters(graph, search->cycles, arc)) {
                has_callers = true;
                has_shown_caller = search->shown.rows[arc->caller];
            }
        }
    }
    for (uint32_t m = 0; m < count; m++) {
        search->shown.rows[rows[m]] |=
            has_shown_caller && !filter_excludes(search->filters, FILTER_GRAPH, rows[m]);
        has_shown_member |= search->shown.rows[rows[m]];
    }
    uint32_t cycle = search->cycles->cycle_of[rows[0]];
    if (cycle != GMON_NONE)
        search->shown.cycles[cycle] = has_callers ? has_shown_caller : has_shown_member;
}

/* With stacks, every arc shows its callee, whether it was counted or not. */
static void show_reached_rows(struct search *search)
{
    const struct arc_graph *graph = search->graph;
    bool *shown = search->shown.rows;
    g_autofree uint32_t *pending = g_new(uint32_t, graph->row_count);
    uint32_t pending_count = 0;
    for (uint32_t i = 0; i < graph->row_count; i++)
        if (shown[i])
            pending[pending_count++] = i;
    while (pending_count > 0) {
        uint32_t row = pending[--pending_count];
        if (search->cycles->cycle_of[row] != GMON_NONE)
            search->shown.cycles[search->cycles->cycle_of[row]] = true;
        for (uint32_t i = 0; i < graph->nodes[row].out_count; i++) {
            uint32_t callee = graph->arcs[graph->arcs_out[graph->nodes[row].first_out + i]].callee;
            if (shown[callee] || filter_excludes(search->filters, FILTER_GRAPH, callee))
                continue;
            shown[callee] = true;
            pending[pending_count++] = callee;
        }
    }
}

struct visibility visibility_find(const struct arc_graph *graph, const struct cycles *cycles,
                                  const struct filters *filters)
{
    struct search search = {
        graph,
        cycles,
        filters,
        {g_new0(bool, (size_t)graph->row_count + 1), g_new0(bool, (size_t)cycles->count + 1)}};
    bool all_pass = true;
    for (uint32_t row = 0; row < graph->row_count; row++) {
        search.shown.rows[row] = filter_passes(filters, FILTER_GRAPH, row);
        all_pass &= search.shown.rows[row];
    }
    if (all_pass) {
        memset(search.shown.cycles, true, cycles->count);
        return search.shown;
    }
    for (uint32_t left = graph->row_count; left > 0;) {
        uint32_t end = left;
        cycles_next_top_down(cycles, &left);
        inherit_from_callers(&search, cycles->bottom_up + left, end - left);
    }
    if (graph->has_stacks)
        show_reached_rows(&search);
    return search.shown;
}

void visibility_clear(struct visibility *visibility)
{
    g_clear_pointer(&visibility->rows, g_free);
    g_clear_pointer(&visibility->cycles, g_free);
}
