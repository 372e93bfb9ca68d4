#include "analyzer/graph/call_sites.h"

#include "gmon/base/row_index.h"

#define SITE(sites, i) (&g_array_index(sites, struct call_site, i))

struct site_table {
    GArray *sites;
    GArray *arc_of;         /* uint32_t, for the sites after each arc's first */
    struct row_index index; /* the same sites */
    uint32_t arc_count;
};

/* NULL if there is none and `may_add` is false. Valid until the next call. */
static struct call_site *find_site(struct site_table *table, uint32_t arc, uint64_t address,
                                   bool may_add)
{
    struct call_site *first = SITE(table->sites, arc);
    if (may_add && first->address == PATH_NO_ADDRESS)
        first->address = address;
    if (first->address == address)
        return first;

    struct row_probe probe = row_index_probe(&table->index, row_hash(arc, address));
    while (row_index_next(&table->index, &probe)) {
        struct call_site *site = SITE(table->sites, table->arc_count + probe.row);
        if (site->address == address && g_array_index(table->arc_of, uint32_t, probe.row) == arc)
            return site;
    }
    if (!may_add)
        return NULL;
    struct call_site added = {.address = address, .next = first->next};
    first->next = table->sites->len;
    row_index_insert(&table->index, &probe, table->arc_of->len);
    g_array_append_val(table->arc_of, arc);
    g_array_append_val(table->sites, added);
    return SITE(table->sites, table->sites->len - 1);
}

static uint32_t find_arc(const struct graph *graph, struct row_index *arcs, uint32_t caller,
                         uint32_t callee, struct row_probe *probe)
{
    *probe = row_index_probe(arcs, row_hash(caller, callee));
    while (row_index_next(arcs, probe))
        if (graph->arcs[probe->row].caller == caller && graph->arcs[probe->row].callee == callee)
            return probe->row;
    return GMON_NONE;
}

static void add_sampled_times(struct site_table *table, const struct graph *graph)
{
    struct row_index arcs = {0};
    struct row_probe probe;
    for (uint32_t i = 0; i < graph->arc_count; i++)
        if (find_arc(graph, &arcs, graph->arcs[i].caller, graph->arcs[i].callee, &probe) != i)
            row_index_insert(&arcs, &probe, i);

    g_autofree double *beneath = g_new0(double, graph->frame_count);
    for (uint32_t i = graph->frame_count; i-- > 0;) {
        const struct graph_frame *frame = &graph->frames[i];
        double total = beneath[i] + frame->self;
        if (frame->parent == GMON_NONE || !(total > 0))
            continue;
        const struct graph_frame *caller = &graph->frames[frame->parent];
        beneath[frame->parent] += total;
        uint32_t arc = find_arc(graph, &arcs, caller->row, frame->row, &probe);
        struct call_site *site =
            arc == GMON_NONE ? NULL
                             : find_site(table, arc, caller->address, !graph->arcs[arc].counted);
        if (site)
            site->time += total;
    }
    row_index_clear(&arcs);
}

static void scale_to_arc(GArray *sites, uint32_t first, const struct graph_arc *arc)
{
    double sampled = 0;
    for (uint32_t i = first; i != GMON_NONE; i = SITE(sites, i)->next)
        sampled += SITE(sites, i)->time;
    for (uint32_t i = first; i != GMON_NONE; i = SITE(sites, i)->next) {
        struct call_site *site = SITE(sites, i);
        double share = sampled > 0      ? site->time / sampled
                       : arc->count > 0 ? (double)site->count / (double)arc->count
                                        : i == first;
        site->time = share * (arc->self + arc->children);
    }
}

GArray *call_sites_new(const struct graph *graph)
{
    g_autoptr(GArray) arc_of = g_array_new(false, false, sizeof(uint32_t));
    GArray *sites = g_array_new(false, false, sizeof(struct call_site));
    struct site_table table = {.sites = sites, .arc_of = arc_of, .arc_count = graph->arc_count};
    g_array_set_size(sites, graph->arc_count);
    for (uint32_t i = 0; i < graph->arc_count; i++)
        *SITE(sites, i) = (struct call_site){.address = PATH_NO_ADDRESS, .next = GMON_NONE};
    for (uint32_t i = 0; i < graph->site_count; i++) {
        const struct graph_site *counted = &graph->sites[i];
        struct call_site *site = find_site(&table, counted->arc, counted->address, true);
        site->count = gmon_saturating_add(site->count, counted->count);
    }
    if (graph->measured)
        add_sampled_times(&table, graph);
    for (uint32_t i = 0; i < graph->arc_count; i++)
        scale_to_arc(sites, i, &graph->arcs[i]);
    row_index_clear(&table.index);
    return sites;
}
