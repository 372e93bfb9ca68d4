/* -r and -R: an order for the linker in which functions that call each other often are close. */
#include "analyzer/base/sort.h"
#include "analyzer/report/encoding/text_writer.h"
#include "analyzer/report/gprof/object_map.h"
#include "analyzer/report/report.h"

/* Rows are joined end to end into chains, by the busiest arcs first (Pettis and Hansen). */
struct link {
    uint32_t neighbours[2];
    uint32_t other_end; /* valid at the ends of a chain */
};

static bool is_called(const struct graph *graph, uint32_t row)
{
    const struct function *function = graph_function(graph, row);
    return function->module == GMON_EXECUTABLE && function->kind == FUNCTION_SYMBOL &&
           graph_row_all_calls(&graph->rows[row]) > 0;
}

static uint64_t busiest_first(const void *arcs, uint32_t index)
{
    return ~((const struct arc *)arcs)[index].count;
}

static void attach(struct link *link, uint32_t neighbour)
{
    link->neighbours[link->neighbours[0] != GMON_NONE] = neighbour;
}

static struct link *make_chains(const struct graph *graph, const uint32_t *arcs)
{
    struct link *links = g_new0(struct link, graph->row_count + 1);
    for (uint32_t i = 0; i < graph->row_count; i++)
        links[i] = (struct link){{GMON_NONE, GMON_NONE}, i};
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        uint32_t a = graph->arcs[arcs[i]].caller, b = graph->arcs[arcs[i]].callee;
        if (a == b || !is_called(graph, a) || !is_called(graph, b) ||
            links[a].neighbours[1] != GMON_NONE || links[b].neighbours[1] != GMON_NONE ||
            links[a].other_end == b)
            continue;
        uint32_t far_a = links[a].other_end, far_b = links[b].other_end;
        links[far_a].other_end = far_b;
        links[far_b].other_end = far_a;
        attach(&links[a], b);
        attach(&links[b], a);
    }
    return links;
}

static uint32_t step(const struct link *links, uint32_t row, uint32_t previous)
{
    return links[row].neighbours[links[row].neighbours[0] == previous];
}

/* Gives the symbols of the chain around `row` the next ranks. */
static void rank_chain(const struct graph *graph, const struct link *links, uint32_t row,
                       uint32_t *ranks, uint32_t *next_rank)
{
    uint32_t previous = links[row].neighbours[1];
    for (uint32_t next; (next = step(links, row, previous)) != GMON_NONE; row = next)
        previous = row;
    for (previous = GMON_NONE; row != GMON_NONE;) {
        ranks[graph_function(graph, row)->symbol] = (*next_rank)++;
        uint32_t next = step(links, row, previous);
        previous = row;
        row = next;
    }
}

/* Returns a new array of the rank of each symbol, or GMON_NONE if it was not called. */
static uint32_t *rank_symbols(const struct graph *graph, const struct module *module)
{
    g_autofree uint32_t *arcs = sorted_indexes(graph->arc_count, busiest_first, graph->arcs);
    g_autofree struct link *links = make_chains(graph, arcs);

    uint32_t *ranks = g_new(uint32_t, module->symbol_count + 1), next_rank = 0;
    for (uint32_t i = 0; i < module->symbol_count; i++)
        ranks[i] = GMON_NONE;
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        uint32_t callee = graph->arcs[arcs[i]].callee;
        if (is_called(graph, callee) && ranks[graph_function(graph, callee)->symbol] == GMON_NONE)
            rank_chain(graph, links, callee, ranks, &next_rank);
    }
    for (uint32_t i = 0; i < module->symbol_count; i++)
        if (!graph->profile->options.clones_apart && !module->symbols[i].is_fragment)
            ranks[i] = ranks[module->symbols[i].parent];
    return ranks;
}

static uint64_t rank_of(const void *ranks, uint32_t symbol)
{
    return ((const uint32_t *)ranks)[symbol];
}

/* The executable's raw names: called functions first, then the others by address. */
static GPtrArray *ordered_names(const struct graph *graph)
{
    GPtrArray *names = g_ptr_array_new();
    const struct module *module = resolved_module(graph->profile, GMON_EXECUTABLE);

    g_autofree uint32_t *ranks = rank_symbols(graph, module);
    g_autofree uint32_t *order = sorted_indexes(module->symbol_count, rank_of, ranks);
    for (uint32_t i = 0; i < module->symbol_count; i++) {
        const struct symbol *symbol = &module->symbols[order[i]];
        if (symbol->kind == SYMBOL_NAMED) /* The names that we make up mean nothing to a linker. */
            g_ptr_array_add(names, (char *)symbol->name);
    }
    return names;
}

static void print_line(struct text_writer *out, const char *text)
{
    text_string(out, text);
    text_char(out, '\n');
}

bool report_write_function_order(const struct graph *graph, const struct report_options *options,
                                 FILE *out, GError **error)
{
    (void)options;
    (void)error;
    g_autoptr(GPtrArray) names = ordered_names(graph);
    g_autoptr(TextWriter) writer = text_writer_new(out);
    for (guint i = 0; i < names->len; i++)
        print_line(writer, names->pdata[i]);
    return true;
}

bool report_write_file_order(const struct graph *graph, const struct report_options *options,
                             FILE *out, GError **error)
{
    g_auto(ObjectMap) map = {0};
    if (!object_map_read(&map, options->object_map, error))
        return false;
    g_autoptr(GPtrArray) names = ordered_names(graph);
    g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(TextWriter) writer = text_writer_new(out);
    for (guint i = 0; i < names->len + map.files->len; i++) {
        char *file = i < names->len ? g_hash_table_lookup(map.file_of_name, names->pdata[i])
                                    : map.files->pdata[i - names->len];
        if (file && g_hash_table_add(printed, file))
            print_line(writer, file);
    }
    return true;
}
