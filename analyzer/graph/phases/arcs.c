#include "analyzer/graph/phases/arcs.h"

#include "gmon/base/row_index.h"

#define LOOK_AHEAD 16
#define MOST_PREFETCHED_ARCS 16 /* of one row */

struct arc_joiner {
    GArray *arcs; /* struct arc */
    struct row_index index;
};

static bool has_same_ends(const void *arcs, uint32_t index, const void *key)
{
    const struct arc *a = (const struct arc *)arcs + index, *b = key;
    return a->caller == b->caller && a->callee == b->callee;
}

static uint32_t arc_between(struct arc_joiner *joiner, uint32_t caller, uint32_t callee)
{
    struct arc arc = {.caller = caller, .callee = callee};
    uint32_t index = row_index_find_or_add(&joiner->index, row_hash(caller, callee), has_same_ends,
                                           joiner->arcs->data, &arc, joiner->arcs->len);
    if (index == joiner->arcs->len)
        g_array_append_val(joiner->arcs, arc);
    return index;
}

/* The arc filter drops recorded calls, but not those that -c found in the code. */
static void join_calls(struct arc_joiner *joiner, struct arc_graph *graph,
                       const struct profile_tables *tables, const struct filters *filters)
{
    graph->call_arcs = new_indexes(tables->call_count);
    row_index_reserve(&joiner->index, tables->call_count);
    for (uint32_t i = 0; i < tables->call_count; i++) {
        const struct call *call = &tables->calls[i];
        if (i + LOOK_AHEAD < tables->call_count)
            row_index_prefetch(&joiner->index,
                               row_hash(call[LOOK_AHEAD].caller, call[LOOK_AHEAD].callee));
        if (call->caller == GMON_NONE) {
            uint64_t *calls = &graph->nodes[call->callee].calls;
            *calls = gmon_saturating_add(*calls, call->count);
        } else if (call->record == GMON_NONE ||
                   filter_passes_arc(filters, call->caller, call->callee)) {
            graph->call_arcs[i] = arc_between(joiner, call->caller, call->callee);
            struct arc *arc = &g_array_index(joiner->arcs, struct arc, graph->call_arcs[i]);
            arc->counted = true;
            arc->count = gmon_saturating_add(arc->count, call->count);
        }
    }
}

static void join_frames(struct arc_joiner *joiner, struct arc_graph *graph,
                        const struct stack_tree *stacks)
{
    graph->frame_arcs = new_indexes(stacks->frame_count);
    for (uint32_t i = 0; i < stacks->frame_count; i++) {
        const struct graph_frame *frame = &stacks->frames[i];
        if (frame->parent != GMON_NONE && stacks->frames[frame->parent].row != frame->row)
            graph->frame_arcs[i] =
                arc_between(joiner, stacks->frames[frame->parent].row, frame->row);
    }
}

/* Sets `list` to the arcs, sorted stably by the row at one end. Returns a new array of where each
 * row's arcs start, with the number of arcs after those. */
static uint32_t *list_arcs(const struct arc_graph *graph, enum arc_side side, uint32_t **list)
{
    uint32_t *starts = g_new0(uint32_t, (size_t)graph->row_count + 1);
    const struct arc *arcs = graph->arcs;
    for (uint32_t i = 0; i < graph->arc_count; i++)
        starts[side == ARCS_IN ? arcs[i].callee : arcs[i].caller]++;
    for (uint32_t row = 1; row <= graph->row_count; row++)
        starts[row] += starts[row - 1];
    *list = g_new(uint32_t, (size_t)graph->arc_count + 1);
    for (uint32_t i = graph->arc_count; i-- > 0;)
        (*list)[--starts[side == ARCS_IN ? arcs[i].callee : arcs[i].caller]] = i;
    return starts;
}

static void link_nodes(struct arc_graph *graph)
{
    g_autofree uint32_t *in = list_arcs(graph, ARCS_IN, &graph->arcs_in);
    g_autofree uint32_t *out = list_arcs(graph, ARCS_OUT, &graph->arcs_out);
    for (uint32_t i = 0; i < graph->row_count; i++) {
        struct arc_node *node = &graph->nodes[i];
        node->first_in = in[i];
        node->in_count = in[i + 1] - in[i];
        node->first_out = out[i];
        node->out_count = out[i + 1] - out[i];
    }
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const struct arc *arc = &graph->arcs[i];
        struct arc_node *callee = &graph->nodes[arc->callee];
        uint64_t *calls = arc->caller == arc->callee ? &callee->recursive_calls : &callee->calls;
        *calls = gmon_saturating_add(*calls, arc->count);
    }
}

struct arc_graph arc_graph_new(const struct profile_tables *tables, const struct filters *filters,
                               const struct stack_tree *stacks, bool has_stacks)
{
    struct arc_graph graph = {.nodes = g_new0(struct arc_node, (size_t)tables->listed_count + 1),
                              .row_count = tables->listed_count,
                              .has_stacks = has_stacks};
    struct arc_joiner joiner = {
        .arcs = g_array_sized_new(false, false, sizeof(struct arc), tables->call_count + 1)};
    for (uint32_t i = 0; i < tables->inlining_count; i++)
        arc_between(&joiner, tables->inlinings[i].host, tables->inlinings[i].inlined);
    join_calls(&joiner, &graph, tables, filters);
    join_frames(&joiner, &graph, stacks);
    row_index_clear(&joiner.index);
    graph.arcs = take_elements(joiner.arcs, &graph.arc_count);
    link_nodes(&graph);
    return graph;
}

void arc_graph_clear(struct arc_graph *graph)
{
    g_free(graph->nodes);
    g_free(graph->arcs);
    g_free(graph->arcs_in);
    g_free(graph->arcs_out);
    g_free(graph->call_arcs);
    g_free(graph->frame_arcs);
    *graph = (struct arc_graph){0};
}

static const uint32_t *arcs_of(const struct node_iterator *iterator, uint32_t row, uint32_t *count)
{
    const struct arc_graph *graph = iterator->graph;
    const struct arc_node *node = &graph->nodes[row];
    *count = iterator->side == ARCS_IN ? node->in_count : node->out_count;
    return iterator->side == ARCS_IN ? graph->arcs_in + node->first_in
                                     : graph->arcs_out + node->first_out;
}

/* Each loop asks for the memory that the next one reads. */
void node_iterator_prefetch(const struct node_iterator *iterator)
{
    const uint32_t *rows = iterator->rows + iterator->position;
    uint32_t batch = MIN(iterator->count - iterator->position, PREFETCH_BATCH), count;
    for (uint32_t i = 0; i < batch; i++)
        prefetch(&iterator->graph->nodes[rows[i]].first_in);
    for (uint32_t i = 0; i < batch; i++)
        prefetch(arcs_of(iterator, rows[i], &count));
    for (uint32_t i = 0; i < batch; i++) {
        const uint32_t *list = arcs_of(iterator, rows[i], &count);
        for (uint32_t a = 0; a < MIN(count, MOST_PREFETCHED_ARCS); a++) {
            prefetch(&iterator->graph->arcs[list[a]]);
            prefetch(&iterator->graph->arcs[list[a]].counted);
        }
    }
}
