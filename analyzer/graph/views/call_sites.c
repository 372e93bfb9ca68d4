#include "analyzer/graph/views/call_sites.h"

#include "gmon/base/row_index.h"

#define SITE(sites, i) (&g_array_index(sites, struct call_site, i))

struct site_table {
    GArray *sites;
    GArray *arc_of;         /* uint32_t, for the sites after each arc's first */
    struct row_index index; /* the same sites */
    uint32_t arc_count;
};

struct site_key {
    uint32_t arc;
    uint64_t address;
};

static bool is_site(const void *context, uint32_t index, const void *wanted)
{
    const struct site_table *table = context;
    const struct site_key *key = wanted;
    return SITE(table->sites, table->arc_count + index)->address == key->address &&
           g_array_index(table->arc_of, uint32_t, index) == key->arc;
}

/* Returns NULL if there is no such site and `may_add` is false. The result is valid until the next
 * call. */
static struct call_site *find_site(struct site_table *table, struct site_key key, bool may_add)
{
    struct call_site *first = SITE(table->sites, key.arc);
    if (may_add && first->address == PATH_NO_ADDRESS)
        first->address = key.address;
    if (first->address == key.address)
        return first;

    uint64_t hash = row_hash(key.arc, key.address);
    uint32_t index = may_add ? row_index_find_or_add(&table->index, hash, is_site, table, &key,
                                                     table->arc_of->len)
                             : row_index_find(&table->index, hash, is_site, table, &key);
    if (index == table->arc_of->len) {
        struct call_site added = {.address = key.address, .next = first->next};
        first->next = table->sites->len;
        g_array_append_val(table->arc_of, key.arc);
        g_array_append_val(table->sites, added);
    }
    return index == ROW_INDEX_NONE ? NULL : SITE(table->sites, table->arc_count + index);
}

/* A counted arc keeps the sites of its counts, since stacks may show the same call at another
 * address. A function's calls to itself have no time. */
static void add_sampled_times(struct site_table *table, const struct graph *graph)
{
    const struct stack_tree *stacks = &graph->stacks;
    g_autofree double *beneath = g_new0(double, stacks->frame_count);
    for (uint32_t i = stacks->frame_count; i-- > 0;) {
        const struct graph_frame *frame = &stacks->frames[i];
        double total = beneath[i] + frame->self;
        if (frame->parent == GMON_NONE)
            continue;
        beneath[frame->parent] += total;
        struct site_key key = {graph->frame_arcs[i], stacks->frames[frame->parent].address};
        struct call_site *site =
            key.arc == GMON_NONE ? NULL : find_site(table, key, !graph->arcs[key.arc].counted);
        if (site)
            site->time += total;
    }
}

static void scale_to_arc(GArray *sites, const struct graph *graph, uint32_t first)
{
    const struct arc *arc = &graph->arcs[first];
    double sampled = 0;
    for (uint32_t i = first; i != GMON_NONE; i = SITE(sites, i)->next)
        sampled += SITE(sites, i)->time;
    for (uint32_t i = first; i != GMON_NONE; i = SITE(sites, i)->next) {
        struct call_site *site = SITE(sites, i);
        double share = sampled > 0      ? site->time / sampled
                       : arc->count > 0 ? (double)site->count / (double)arc->count
                                        : i == first;
        site->time = share * graph_arc_total(graph, arc);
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
    for (uint32_t i = 0; i < graph->tables.call_count; i++) {
        const struct call *call = &graph->tables.calls[i];
        if (graph->call_arcs[i] == GMON_NONE)
            continue;
        struct call_site *site =
            find_site(&table, (struct site_key){graph->call_arcs[i], call->address}, true);
        site->count = gmon_saturating_add(site->count, call->count);
    }
    if (graph->measured)
        add_sampled_times(&table, graph);
    for (uint32_t i = 0; i < graph->arc_count; i++)
        scale_to_arc(sites, graph, i);
    row_index_clear(&table.index);
    return sites;
}
