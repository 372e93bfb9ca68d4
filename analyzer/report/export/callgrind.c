/* The callgrind format: self time by line, and each call site with its count and its time. Every
 * name is written once, and then stands as "(number)". */
#include "analyzer/graph/views/call_sites.h"
#include "analyzer/report/encoding/escape.h"
#include "analyzer/report/export/exports.h"

#define UNKNOWN_FILE "???"

struct callgrind {
    struct text_writer *out;
    const struct graph *graph;
    GArray *sites;
    uint32_t *first_sample, *next_sample; /* each row's samples, as a linked list */
    struct source_position *entries;      /* by row */
    bool *named;                          /* by row */
    GHashTable *files, *modules;          /* name -> number, by pointer */
    const char *file;                     /* the one that lines are in now */
    uint32_t module;
    struct weigher self_weigher, call_weigher;
    uint64_t total;
};

/* `name` is NULL if it was written with this number before. */
static void write_name(struct text_writer *out, const char *key, uint32_t number, const char *name)
{
    text_string(out, key);
    text_string(out, "=(");
    text_uint(out, number, 0);
    text_char(out, ')');
    if (name) {
        text_char(out, ' ');
        text_escaped(out, *name ? name : UNKNOWN_FILE);
    }
    text_char(out, '\n');
}

static void write_shared(struct text_writer *out, const char *key, GHashTable *numbers,
                         const char *name)
{
    name = name ? name : UNKNOWN_FILE;
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    if (number) {
        write_name(out, key, number, NULL);
        return;
    }
    number = g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, (void *)name, GUINT_TO_POINTER(number));
    write_name(out, key, number, name);
}

static void write_module(struct callgrind *file, const char *key, uint32_t module)
{
    write_shared(file->out, key, file->modules, resolved_module_name(file->graph->profile, module));
}

static void write_function_name(struct callgrind *file, const char *key, uint32_t row)
{
    write_name(file->out, key, row + 1, file->named[row] ? NULL : graph_row_name(file->graph, row));
    file->named[row] = true;
}

/* Returns the line of an address of `row`, having switched to its file. */
static uint32_t move_to(struct callgrind *file, uint32_t row, uint64_t address)
{
    struct source_position position = file->entries[row];
    if (position.file && address != PATH_NO_ADDRESS) {
        struct source_position found = module_position(graph_row_module(file->graph, row), address);
        position = found.file ? found : position;
    }
    if (position.file != file->file)
        write_shared(file->out, position.file == file->entries[row].file ? "fe" : "fi", file->files,
                     position.file);
    file->file = position.file;
    return position.line;
}

static void write_pair(struct text_writer *out, uint64_t first, uint64_t second)
{
    text_uint(out, first, 0);
    text_char(out, ' ');
    text_uint(out, second, 0);
    text_char(out, '\n');
}

static void write_self_times(struct callgrind *file, uint32_t row)
{
    const struct graph *graph = file->graph;
    if (file->first_sample[row] == GMON_NONE)
        write_pair(file->out, file->entries[row].line, 0);
    for (uint32_t i = file->first_sample[row]; i != GMON_NONE; i = file->next_sample[i]) {
        struct sample rest = graph_counted_sample(graph, i);
        do {
            struct sample line = graph_sample_take_line(graph, &rest);
            uint64_t time = weigh(&file->self_weigher, line.value);
            write_pair(file->out, move_to(file, row, line.address), time);
            file->total += time;
        } while (rest.address < rest.end);
    }
}

static void write_call(struct callgrind *file, const struct arc *arc, const struct call_site *site)
{
    const struct function *callee = graph_function(file->graph, arc->callee);
    if (!file->graph->rows[arc->callee].shown || (site->count == 0 && !(site->time > 0)))
        return;
    uint32_t line = move_to(file, arc->caller, site->address);
    if (callee->module != file->module)
        write_module(file, "cob", callee->module);
    if (file->entries[arc->callee].file != file->file)
        write_shared(file->out, "cfi", file->files, file->entries[arc->callee].file);
    write_function_name(file, "cfn", arc->callee);
    /* After "calls=0", readers take the time for the caller's own. A sample proves one call. */
    text_string(file->out, "calls=");
    write_pair(file->out, MAX(site->count, 1), file->entries[arc->callee].line);
    write_pair(file->out, line, weigh(&file->call_weigher, site->time));
}

static void write_function(struct callgrind *file, uint32_t index, bool is_first)
{
    const struct graph *graph = file->graph;
    const struct graph_row *row = &graph->rows[index];
    uint32_t module = graph_function(graph, index)->module;
    text_char(file->out, '\n');
    if (is_first || module != file->module)
        write_module(file, "ob", module);
    file->module = module;
    file->file = file->entries[index].file;
    write_shared(file->out, "fl", file->files, file->file);
    write_function_name(file, "fn", index);
    write_self_times(file, index);
    const struct call_site *sites = (void *)file->sites->data;
    for (uint32_t i = 0; i < row->out_count; i++) {
        uint32_t arc = graph->arcs_out[row->first_out + i];
        for (uint32_t site = arc; site != GMON_NONE; site = sites[site].next)
            write_call(file, &graph->arcs[arc], &sites[site]);
    }
}

static void write_header(struct text_writer *out, const struct graph *graph)
{
    text_string(out, "# callgrind format\nversion: 1\ncreator: arcprof " ARCPROF_VERSION "\ncmd: ");
    text_escaped(out, export_program_name(graph));
    text_string(out, graph->measured ? "\ndesc: Times of calls: measured from stacks"
                                     : "\ndesc: Times of calls: " ESTIMATED_LABEL);
    const char *event = graph->metric.is_time ? "Time" : "Count";
    g_autofree char *unit = whole_unit_name(&graph->metric, "microseconds");
    text_printf(out, "\npositions: line\nevent: %s : ", event);
    text_escaped(out, unit);
    text_printf(out, "\nevents: %s\n", event);
}

static void list_samples(struct callgrind *file)
{
    const struct graph *graph = file->graph;
    for (uint32_t i = graph->tables.sample_count; i-- > 0;) {
        uint32_t row = graph->tables.samples[i].function;
        file->next_sample[i] = file->first_sample[row];
        if (graph_row_passes(&graph->rows[row], FILTER_FLAT))
            file->first_sample[row] = i;
    }
}

bool report_write_callgrind(const struct graph *graph, const struct report_options *options,
                            FILE *stream, GError **error)
{
    (void)options, (void)error;
    g_autoptr(TextWriter) out = text_writer_new(stream);
    g_autoptr(GArray) sites = call_sites_new(graph);
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *first_sample = new_indexes(graph->row_count);
    g_autofree uint32_t *next_sample = g_new(uint32_t, graph->tables.sample_count);
    g_autofree struct source_position *entries = g_new0(struct source_position, graph->row_count);
    g_autofree bool *named = g_new0(bool, graph->row_count);
    struct weigher weigher = whole_unit_weigher(&graph->metric, MICRO);
    struct callgrind file = {.out = out,
                             .graph = graph,
                             .sites = sites,
                             .first_sample = first_sample,
                             .next_sample = next_sample,
                             .entries = entries,
                             .named = named,
                             .files = files,
                             .modules = modules,
                             .self_weigher = weigher,
                             .call_weigher = weigher};
    list_samples(&file);
    for (uint32_t row = 0; row < graph->row_count; row++)
        if (graph_row_is_exported(graph, row))
            entries[row] = graph_row_position(graph, row);

    write_header(out, graph);
    for (uint32_t row = 0, written = 0; row < graph->row_count; row++)
        if (graph_row_is_exported(graph, row))
            write_function(&file, row, written++ == 0);
    text_string(out, "\ntotals: ");
    text_uint(out, file.total, 0);
    text_char(out, '\n');
    return true;
}
