#include "analyzer/report/export/json.h"

#include "analyzer/report/export/exports.h"
#include "analyzer/report/export/file_table.h"
#include "analyzer/report/summary.h"
#include "gmon/model/timing.h"

#define SCHEMA_VERSION 1

struct document {
    struct json_writer *json;
    const struct graph *graph;
    const struct call_paths *paths;
    const struct path_labels *labels;
    struct file_table *files;
};

static void write_time(struct document *document, const char *key, double samples)
{
    json_decimal(document->json, key, samples / document->graph->metric.rate);
}

static void write_position(struct document *document, struct source_position position)
{
    json_index(document->json, "file", file_table_number(document->files, position.file));
    json_uint_if(document->json, "line", position.line, position.file);
}

static void write_heading(struct document *document)
{
    const struct graph *graph = document->graph;
    struct json_writer *json = document->json;
    json_string(json, "schema", "arcprof.profile");
    json_uint(json, "version", SCHEMA_VERSION);
    json_string(json, "program", export_program_name(graph));
    json_string(json, "metric", graph->metric.name);
    json_string(json, "unit", graph->metric.unit);
    json_uint(json, "rate", graph->metric.rate);
    write_time(document, "total", graph->graph_total);
    json_bool(json, "estimated", !graph->measured);

    g_autoptr(GPtrArray) summary = report_summary(graph, &(struct summary_options){0});
    json_strings(json, "summary", summary);
}

static void write_modules(struct document *document)
{
    const struct graph *graph = document->graph;
    struct json_writer *json = document->json;
    json_open(json, "modules", '[');
    for (uint32_t i = 0; i < graph->profile->module_count; i++) {
        json_open_row(json);
        json_string(json, "name", resolved_module_name(graph->profile, i));
        json_string(json, "path", GMON_MODULE(graph->profile->source, i)->path);
        json_string(json, "build_id", GMON_MODULE(graph->profile->source, i)->build_id);
        json_close_row(json);
    }
    json_close(json, ']');
}

static void write_threads(struct document *document)
{
    const struct graph *graph = document->graph;
    struct json_writer *json = document->json;
    json_open(json, "threads", '[');
    for (uint32_t i = 0; i < graph->profile->thread_count; i++) {
        json_open_row(json);
        json_string(json, "name", resolved_thread_label(graph->profile, i));
        json_uint(json, "process", graph->profile->threads[i].recorded->process);
        json_uint(json, "count", graph->profile->threads[i].recorded->threads);
        uint32_t rank = graph->profile->threads[i].recorded->rank;
        json_uint_if(json, "rank", rank - 1, rank != 0);
        json_close_row(json);
    }
    json_close(json, ']');
}

void json_close_function(struct json_writer *json, bool may_be_incomplete)
{
    if (may_be_incomplete)
        json_bool(json, "incomplete", true);
    json_close_row(json);
}

const char *json_label_kind(const struct graph *graph, uint32_t label)
{
    static const char *const kinds[] = {
        [FUNCTION_SYMBOL] = "function", [FUNCTION_LINE] = "line", [FUNCTION_INLINED] = "inlined",
        [FUNCTION_UNKNOWN] = "unknown", [FUNCTION_MARK] = "mark", [FUNCTION_GROUP] = "group",
    };
    return label < graph->row_count ? kinds[graph_function(graph, label)->kind] : "frame";
}

/* A cycle or the gap is written as a row that has nothing of its own. */
static void write_function(struct document *document, uint32_t number)
{
    static const struct graph_row no_row = {.cycle = GMON_NONE};
    static const struct function no_function = {.module = GMON_MODULE_MARK};
    const struct graph *graph = document->graph;
    struct json_writer *json = document->json;
    uint32_t label = document->labels->label_of[number];
    bool is_row = label < graph->row_count;
    const struct graph_row *row = is_row ? &graph->rows[label] : &no_row;
    const struct function *function = is_row ? graph_function(graph, label) : &no_function;

    json_open_row(json);
    json_string(json, "name", document->labels->names[number]);
    json_uint(json, "calls", row->calls);
    json_uint(json, "recursive_calls", row->recursive_calls);
    write_time(document, "self", row->graph_self);
    write_time(document, "total", graph_row_total(row));
    json_uint_if(json, "module", function->module, function->module < GMON_MODULE_UNKNOWN);
    write_position(document,
                   is_row ? graph_row_position(graph, label) : (struct source_position){0});
    json_uint_if(json, "cycle", row->cycle + 1, row->cycle != GMON_NONE);
    json_string(json, "kind", json_label_kind(graph, label));
    json_string(json, "symbol", function->raw_name);
    json_close_function(json, function->may_be_incomplete);
}

/* Returns a new array of the number of each arc in the document, or GMON_NONE. */
static uint32_t *write_arcs(struct document *document)
{
    const struct graph *graph = document->graph;
    struct json_writer *json = document->json;
    uint32_t *numbers = g_new(uint32_t, graph->arc_count), count = 0;
    json_open(json, "arcs", '[');
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const struct arc *arc = &graph->arcs[i];
        uint32_t caller = document->labels->number_of[arc->caller];
        uint32_t callee = document->labels->number_of[arc->callee];
        numbers[i] = caller == GMON_NONE || callee == GMON_NONE ? GMON_NONE : count++;
        if (numbers[i] == GMON_NONE)
            continue;
        json_open_row(json);
        json_uint(json, "caller", caller);
        json_uint(json, "callee", callee);
        json_uint_if(json, "calls", arc->count, arc->counted);
        write_time(document, "total", graph_arc_total(graph, arc));
        write_time(document, "self", graph_arc_time(graph, arc).self);
        json_close_row(json);
    }
    json_close(json, ']');
    return numbers;
}

static void write_thread_calls(struct document *document, const uint32_t *arc_numbers)
{
    const struct graph *graph = document->graph;
    struct json_writer *json = document->json;
    json_open(json, "thread_calls", '[');
    for (uint32_t i = 0; i < graph->tables.call_count && graph->profile->thread_count > 1; i++) {
        const struct call *call = &graph->tables.calls[i];
        uint32_t arc = graph->call_arcs[i];
        if (call->thread == GMON_NONE || arc == GMON_NONE || arc_numbers[arc] == GMON_NONE)
            continue;
        json_open_row(json);
        json_uint(json, "arc", arc_numbers[arc]);
        json_uint(json, "thread", call->thread);
        json_uint(json, "calls", call->count);
        json_close_row(json);
    }
    json_close(json, ']');
}

static void write_paths(struct document *document)
{
    struct json_writer *json = document->json;
    json_open(json, "paths", '[');
    for (uint32_t i = 0; i < document->paths->count; i++) {
        const struct path_node *node = &document->paths->nodes[i];
        json_open_row(json);
        json_index(json, "parent", node->parent);
        json_uint(json, "function", document->labels->number_of[node->label]);
        write_time(document, "self", node->self);
        json_index(json, "thread", node->thread);
        write_position(document, call_paths_position(document->paths, i));
        json_close_row(json);
    }
    json_close(json, ']');
}

static void write_profile(struct json_writer *json, const struct graph *graph)
{
    g_autoptr(CallPaths) paths = call_paths_new(graph, PATHS_BY_ADDRESS);
    g_autoptr(PathLabels) labels = path_labels_new(paths);
    g_autoptr(FileTable) files = file_table_new();
    struct document document = {json, graph, paths, labels, files};
    write_heading(&document);
    write_modules(&document);
    write_threads(&document);
    json_open(json, "functions", '[');
    for (uint32_t i = 0; i < labels->count; i++)
        write_function(&document, i);
    json_close(json, ']');
    g_autofree uint32_t *arc_numbers = write_arcs(&document);
    write_thread_calls(&document, arc_numbers);
    write_paths(&document);
    file_table_write(files, json);
}

static void write_timings(struct json_writer *json, const struct gmon_profile *profile)
{
    g_autoptr(GPtrArray) timings = gmon_timings_by_longest(profile);
    json_open(json, "timings", '[');
    for (guint i = 0; i < timings->len; i++) {
        const struct gmon_timing *timing = timings->pdata[i];
        struct gmon_timing_figures figures = gmon_timing_figures(timing);
        json_open_row(json);
        json_string(json, "name", timing->name);
        json_uint(json, "hz", timing->hz);
        json_uint(json, "count", timing->count);
        json_decimal(json, "mean", figures.mean);
        json_decimal(json, "p99_low", figures.percentile_low);
        json_decimal(json, "p99_high", figures.percentile_high);
        json_decimal(json, "max", figures.longest);
        json_close_row(json);
    }
    json_close(json, ']');
}

bool report_write_json(const struct graph *graph, const struct report_options *options,
                       FILE *stream, GError **error)
{
    (void)options, (void)error;
    g_autoptr(TextWriter) out = text_writer_new(stream);
    struct json_writer json = {.out = out};
    json_open(&json, NULL, '{');
    write_profile(&json, graph);
    if (graph->profile->source->timings->len > 0)
        write_timings(&json, graph->profile->source);
    json_close(&json, '}');
    text_char(out, '\n');
    return true;
}
