#include "analyzer/report/export/html_data.h"

#include "analyzer/graph/views/line_tree.h"
#include "analyzer/report/export/exports.h"
#include "analyzer/report/export/html_functions.h"
#include "analyzer/report/export/html_source.h"
#include "analyzer/report/export/short_name.h"

#include <math.h>

/* Packed times are whole numbers. Those that are no whole samples count this many to a sample. */
#define STEPS_PER_SAMPLE 0x1p20

struct page_metric {
    const struct graph *graph;
    struct call_paths *paths;
    struct path_labels *labels;
    uint32_t *function_of; /* by label: its place in the page's list, or GMON_NONE */
};

struct document {
    struct json_writer *json;
    struct page_functions *functions;
    struct file_table *files;
    GArray *used_lines; /* struct used_line */
};

static void add_options(GPtrArray *words, const char *option, const GPtrArray *arguments)
{
    for (guint i = 0; arguments && i < arguments->len; i++)
        g_ptr_array_add(words, g_strconcat(option, arguments->pdata[i], NULL));
}

/* Whoever is sent the page must learn that it shows only a part of the run. */
static void write_selection(struct json_writer *json, const struct graph_options *options)
{
    static const char *const spellings[][2] = {[FILTER_FLAT] = {"-p", "-P"},
                                               [FILTER_GRAPH] = {"-q", "-Q"},
                                               [FILTER_TIME] = {"-n", "-N"},
                                               [FILTER_ARCS] = {"", "-k"}};
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    add_options(words, "--thread=", options->selection.threads);
    add_options(words, "--process=", options->selection.processes);
    add_options(words, "--module=", options->selection.modules);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        add_options(words, spellings[i][0], options->filters[i].include);
        add_options(words, spellings[i][1], options->filters[i].exclude);
    }
    json_strings(json, "selection", words);
}

static void write_heading(struct json_writer *json, const struct graph *graph)
{
    const struct resolved_profile *profile = graph->profile;
    json_string(json, "schema", "arcprof.page");
    json_string(json, "program", export_program_name(graph));
    json_string(json, "unit", graph->metric.unit);
    json_bool(json, "estimated", !graph->measured);
    json_bool(json, "byLine", profile->options.by_line);
    json_string(json, "sampler",
                !profile->has_samples                       ? "none"
                : gmon_profile_is_firmware(profile->source) ? "firmware"
                : profile->thread_count > 0                 ? "arcprof"
                                                            : "other");
    write_selection(json, graph->options);
    json_open(json, "threads", '[');
    for (uint32_t i = 0; i < profile->thread_count; i++)
        json_string(json, NULL, resolved_thread_label(profile, i));
    json_close(json, ']');
}

static void write_modules(struct json_writer *json, const struct page_metric *metrics, size_t count)
{
    const struct resolved_profile *profile = metrics[0].graph->profile;
    json_open(json, "modules", '[');
    for (uint32_t i = 0; i < profile->module_count; i++) {
        bool skips_lines = false; /* Only the graphs that opened a module know this. */
        for (size_t n = 0; n < count; n++)
            skips_lines |= metrics[n].graph->profile->modules[i].skips_lines;
        json_open_row(json);
        json_string(json, "name", resolved_module_name(profile, i));
        json_bool(json, "skipsLines", skips_lines);
        json_close_row(json);
    }
    json_close(json, ']');
}

void html_write_labels(struct json_writer *json, const GPtrArray *names)
{
    g_auto(GStrv) labels = short_names_new((const char *const *)names->pdata, names->len);
    json_open(json, "labels", '[');
    for (guint i = 0; i < names->len; i++)
        json_string(json, NULL, strcmp(labels[i], names->pdata[i]) != 0 ? labels[i] : NULL);
    json_close(json, ']');
}

static void write_function(struct document *document, const struct page_function *function)
{
    static const struct graph_row no_row = {.cycle = GMON_NONE};
    struct json_writer *json = document->json;
    bool is_row = function->row != GMON_NONE;
    const struct graph_row *row = is_row ? &function->graph->rows[function->row] : &no_row;
    json_open_row(json);
    json_string(json, "name", function->name);
    json_string(json, "kind", function->kind);
    json_uint(json, "calls", graph_row_all_calls(row));
    json_uint(json, "recursiveCalls", row->recursive_calls);
    json_uint(json, "incomplete",
              is_row && graph_function(function->graph, function->row)->may_be_incomplete);
    json_uint(json, "cycle", row->cycle + 1);
    json_index(json, "module", function->module);
    json_uint(json, "address", function->address);
    if (function->position.file) {
        json_uint(json, "file", file_table_number(document->files, function->position.file));
        json_uint(json, "line", function->position.line);
    }
    json_close_row(json);
}

static void write_functions(struct document *document)
{
    const GArray *list = document->functions->list;
    g_autoptr(GPtrArray) names = g_ptr_array_sized_new(list->len);
    json_open(document->json, "functions", '[');
    for (guint i = 0; i < list->len; i++) {
        const struct page_function *function = &g_array_index(list, struct page_function, i);
        write_function(document, function);
        g_ptr_array_add(names, (void *)function->name);
    }
    json_close(document->json, ']');
    html_write_labels(document->json, names);
}

/* A call whose caller is unknown or hidden still counts for its callee. */
static void write_calls(struct json_writer *json, const struct page_metric *metric)
{
    const struct graph *graph = metric->graph;
    json_open_packed(json, "calls");
    for (uint32_t i = 0; i < graph->tables.call_count; i++) {
        const struct call *call = &graph->tables.calls[i];
        bool has_caller = call->caller != GMON_NONE;
        if ((has_caller && graph->call_arcs[i] == GMON_NONE) ||
            metric->function_of[call->callee] == GMON_NONE)
            continue;
        json_pack_index(json, has_caller ? metric->function_of[call->caller] : GMON_NONE);
        json_pack(json, metric->function_of[call->callee]);
        json_pack_index(json, call->thread);
        json_pack(json, call->count);
    }
    json_close_packed(json);
}

/* Asks for the source text at a position in the code of `row`. */
static void use_line(struct document *document, const struct graph *graph, uint32_t row,
                     struct source_position position)
{
    if (!position.file)
        return;
    struct used_line used = {file_table_number(document->files, position.file), position.line,
                             graph_row_module(graph, row)};
    g_array_append_val(document->used_lines, used);
}

static void write_function_times(struct document *document, const struct page_metric *metric)
{
    const struct graph *graph = metric->graph;
    struct json_writer *json = document->json;
    json_open(json, "times", '[');
    for (uint32_t i = 0; i < graph->row_count; i++) {
        const struct graph_row *row = &graph->rows[i];
        if (metric->function_of[i] == GMON_NONE || !(graph_row_total(row) > 0))
            continue;
        json_open_row(json);
        json_uint(json, "function", metric->function_of[i]);
        json_decimal(json, "self", row->graph_self / graph->metric.rate);
        json_decimal(json, "total", graph_row_total(row) / graph->metric.rate);
        json_close_row(json);
        use_line(document, graph, i, graph_row_position(graph, i));
    }
    json_close(json, ']');
}

/* Sampled stacks give the times of arcs exactly, so the page needs these only for an estimate. */
static void write_arc_times(struct json_writer *json, const struct page_metric *metric,
                            struct weigher weigher)
{
    const struct graph *graph = metric->graph;
    json_open_packed(json, "arcs");
    for (uint32_t index = 0; index < graph->arc_count; index++) {
        const struct arc *arc = &graph->arcs[index];
        uint32_t caller = metric->function_of[arc->caller];
        uint32_t callee = metric->function_of[arc->callee];
        if (caller == GMON_NONE || callee == GMON_NONE)
            continue;
        json_pack(json, caller);
        json_pack(json, callee);
        json_pack(json, weigh(&weigher, graph_arc_total(graph, arc)));
    }
    json_close_packed(json);
}

static void write_locations(struct document *document, const struct page_metric *metric,
                            const struct line_tree *tree)
{
    struct json_writer *json = document->json;
    json_open_packed(json, "locations");
    for (uint32_t i = 0; i < tree->location_count; i++) {
        const struct line_location *location = &tree->locations[i];
        json_pack(json, metric->function_of[location->label]);
        json_pack_index(json, file_table_number(document->files, location->position.file));
        json_pack(json, location->position.line);
        use_line(document, metric->graph, location->label, location->position);
    }
    json_close_packed(json);
}

static void write_nodes(struct json_writer *json, const struct line_tree *tree,
                        struct weigher weigher)
{
    json_uint(json, "nodeCount", tree->node_count);
    json_open_packed(json, "nodes");
    for (uint32_t i = 0, depth = 0; i < tree->node_count; i++) {
        const struct line_node *node = &tree->nodes[i];
        json_pack(json, depth - node->depth);
        json_pack(json, node->location);
        json_pack(json, weigh(&weigher, node->self));
        if (node->depth == 0)
            json_pack_index(json, node->thread);
        depth = node->depth + 1;
    }
    json_close_packed(json);
}

static double steps_per_sample(const struct graph *graph, const struct line_tree *tree)
{
    bool is_whole = !graph->estimate.rows;
    for (uint32_t i = 0; is_whole && i < tree->node_count; i++)
        is_whole = tree->nodes[i].self == floor(tree->nodes[i].self);
    /* weigh() stops at 2^62. */
    return is_whole || graph->graph_total * STEPS_PER_SAMPLE > 0x1p62 ? 1 : STEPS_PER_SAMPLE;
}

static void write_metric(struct document *document, const struct page_metric *metric)
{
    const struct graph *graph = metric->graph;
    struct json_writer *json = document->json;
    g_autoptr(LineTree) tree = line_tree_new(metric->paths);
    struct weigher weigher = {.scale = steps_per_sample(graph, tree)};
    json_open(json, NULL, '{');
    json_string(json, "name", graph->metric.name);
    json_uint(json, "stepsPerUnit", (uint64_t)weigher.scale * graph->metric.rate);
    write_function_times(document, metric);
    if (graph->estimate.rows)
        write_arc_times(json, metric, weigher);
    write_locations(document, metric, tree);
    write_nodes(json, tree, weigher);
    json_close(json, '}');
}

/* The first graph brings the functions that have calls, so the others need add only those with
 * time.
 */
static struct page_metric page_metric_new(const struct graph *graph, bool is_first,
                                          struct page_functions *functions)
{
    struct page_metric metric = {.graph = graph, .paths = call_paths_new(graph, PATHS_BY_ADDRESS)};
    metric.labels = is_first ? path_labels_new(metric.paths) : path_labels_with_time(metric.paths);
    metric.function_of = page_functions_add(functions, graph, metric.labels);
    return metric;
}

static void page_metric_clear(struct page_metric *metric)
{
    g_free(metric->function_of);
    path_labels_free(metric->labels);
    call_paths_free(metric->paths);
}

void html_write_profile(struct json_writer *json, const struct graph *const *graphs, size_t count,
                        const struct report_options *options)
{
    g_assert(count > 0);
    g_autoptr(PageFunctions) functions = page_functions_new();
    g_autoptr(FileTable) files = file_table_new();
    g_autoptr(GArray) used_lines = g_array_new(false, false, sizeof(struct used_line));
    struct document document = {json, functions, files, used_lines};
    g_autofree struct page_metric *metrics = g_new(struct page_metric, count);
    for (size_t i = 0; i < count; i++)
        metrics[i] = page_metric_new(graphs[i], i == 0, functions);

    write_heading(json, graphs[0]);
    write_modules(json, metrics, count);
    write_functions(&document);
    write_calls(json, &metrics[0]);
    json_open(json, "metrics", '[');
    for (size_t i = 0; i < count; i++)
        write_metric(&document, &metrics[i]);
    json_close(json, ']');
    file_table_write(files, json);
    html_write_source(json, files, used_lines, options);
    for (size_t i = 0; i < count; i++)
        page_metric_clear(&metrics[i]);
}
