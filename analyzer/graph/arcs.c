/* Joins calls into arcs, one for each pair of rows, and lists each row's arcs. */
#include "analyzer/graph/builder.h"

#define LOOK_AHEAD 16

uint32_t arc_between(struct builder *builder, uint32_t caller, uint32_t callee)
{
    struct row_probe probe = row_index_probe(&builder->arc_index, row_hash(caller, callee));
    while (row_index_next(&builder->arc_index, &probe))
        if (ARC(builder, probe.row)->caller == caller && ARC(builder, probe.row)->callee == callee)
            return probe.row;
    row_index_insert(&builder->arc_index, &probe, builder->arcs->len);
    struct graph_arc arc = {.caller = caller, .callee = callee};
    g_array_append_val(builder->arcs, arc);
    return builder->arcs->len - 1;
}

static void prefetch_arc_slot(struct builder *builder, struct arc_ends ends)
{
    struct row_probe probe =
        row_index_probe(&builder->arc_index, row_hash(ends.caller, ends.callee));
    prefetch(&builder->arc_index.slots[probe.slot]);
}

void join_sites_into_arcs(struct builder *builder)
{
    row_index_reserve(&builder->arc_index, builder->sites->len);
    guint kept = 0;
    for (guint i = 0; i < builder->sites->len; i++) {
        if (i + LOOK_AHEAD < builder->sites->len)
            prefetch_arc_slot(builder,
                              g_array_index(builder->site_ends, struct arc_ends, i + LOOK_AHEAD));
        struct arc_ends ends = g_array_index(builder->site_ends, struct arc_ends, i);
        if (i < builder->recorded_sites && !arc_passes(builder, ends.caller, ends.callee)) {
            builder->graph->dropped_calls[g_array_index(builder->site_records, uint32_t, i)] = true;
            continue;
        }
        struct graph_site site = *SITE(builder, i);
        site.arc = arc_between(builder, ends.caller, ends.callee);
        struct graph_arc *arc = ARC(builder, site.arc);
        arc->counted = true;
        arc->count = gmon_saturating_add(arc->count, site.count);
        *SITE(builder, kept++) = site;
    }
    g_array_set_size(builder->sites, kept);
    g_clear_pointer(&builder->site_ends, g_array_unref);
}

/* Lists the arcs by the row at one end, in their order. Returns where each row's list starts, and
 * after those the number of arcs. */
static uint32_t *list_arcs(const struct builder *builder, bool by_callee, uint32_t **list)
{
    uint32_t *starts = g_new0(uint32_t, (size_t)builder->live_rows + 1);
    const struct graph_arc *arcs = builder->graph->arcs;
    for (uint32_t i = 0; i < builder->arcs->len; i++)
        starts[by_callee ? arcs[i].callee : arcs[i].caller]++;
    for (uint32_t row = 1; row <= builder->live_rows; row++)
        starts[row] += starts[row - 1];
    *list = g_new(uint32_t, (size_t)builder->arcs->len + 1);
    for (uint32_t i = builder->arcs->len; i-- > 0;)
        (*list)[--starts[by_callee ? arcs[i].callee : arcs[i].caller]] = i;
    return starts;
}

void link_arcs(struct builder *builder)
{
    struct graph *graph = builder->graph;
    graph->arcs = (struct graph_arc *)builder->arcs->data;
    g_autofree uint32_t *in = list_arcs(builder, true, &graph->arcs_in);
    g_autofree uint32_t *out = list_arcs(builder, false, &graph->arcs_out);
    for (uint32_t i = 0; i < builder->live_rows; i++) {
        struct graph_row *row = ROW(builder, i);
        row->first_in = in[i];
        row->in_count = in[i + 1] - in[i];
        row->first_out = out[i];
        row->out_count = out[i + 1] - out[i];
    }
    for (uint32_t i = 0; i < builder->arcs->len; i++) {
        const struct graph_arc *arc = ARC(builder, i);
        struct graph_row *callee = ROW(builder, arc->callee);
        uint64_t *calls = arc->caller == arc->callee ? &callee->recursive_calls : &callee->calls;
        *calls = gmon_saturating_add(*calls, arc->count);
    }
}
