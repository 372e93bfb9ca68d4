/* With rows as arrays, the page reads fields by position (page/data.js), and the fields that it
 * has no use for, which come last, are left out. */
#include "analyzer/report/export/json.h"

#include "analyzer/report/export/exports.h"
#include "analyzer/report/export/short_name.h"
#include "analyzer/report/summary.h"
#include "gmon/model/timing.h"

#define SCHEMA_VERSION 1

struct document {
    struct json_writer *json;
    const struct graph *graph;
    const struct call_paths *paths;
    const struct path_labels *labels;
    GHashTable *file_numbers; /* path -> number plus one, by pointer */
    struct used_sources sources;
};

static void write_time(struct document *document, const char *key, double samples)
{
    json_decimal(document->json, key, samples / document->graph->metric.rate);
}

/* `position` is in the code of `row`, if it has a file. */
static void write_position(struct document *document, uint32_t row, struct source_position position,
                           bool is_worth_showing)
{
    uint32_t file = GMON_NONE;
    if (position.file) {
        file = GPOINTER_TO_UINT(g_hash_table_lookup(document->file_numbers, position.file)) - 1;
        if (file == GMON_NONE) {
            file = document->sources.files->len;
            g_ptr_array_add(document->sources.files, (void *)position.file);
            g_hash_table_insert(document->file_numbers, (void *)position.file,
                                GUINT_TO_POINTER(file + 1));
        }
        if (document->sources.lines && is_worth_showing)
            g_array_append_val(document->sources.lines,
                               ((struct used_line){file, position.line, row}));
    }
    json_index(document->json, "file", file);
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

    g_autoptr(GPtrArray) summary = gmon_notices_new();
    report_summary(graph, summary);
    json_open(json, "summary", '[');
    for (guint i = 0; i < summary->len; i++)
        json_string(json, NULL, summary->pdata[i]);
    json_close(json, ']');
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

void json_close_function(struct json_writer *json, const char *name, bool may_be_incomplete)
{
    g_autofree char *short_name = json->rows_as_arrays ? short_name_new(name) : NULL;
    if (short_name || (json->rows_as_arrays && may_be_incomplete))
        json_string(json, "short_name", short_name);
    if (may_be_incomplete)
        json_bool(json, "incomplete", true);
    json_close_row(json);
}

/* A cycle or the gap is written as a row that has nothing of its own. */
static void write_function(struct document *document, uint32_t number)
{
    static const char *const kinds[] = {
        [FUNCTION_SYMBOL] = "function", [FUNCTION_LINE] = "line", [FUNCTION_INLINED] = "inlined",
        [FUNCTION_UNKNOWN] = "unknown", [FUNCTION_MARK] = "mark", [FUNCTION_GROUP] = "group",
    };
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
    write_position(document, label,
                   is_row ? graph_row_position(graph, label) : (struct source_position){0},
                   graph_row_total(row) > 0);
    json_uint_if(json, "cycle", row->cycle + 1, row->cycle != GMON_NONE);
    json_string(json, "kind", is_row ? kinds[function->kind] : "frame");
    if (!json->rows_as_arrays)
        json_string(json, "symbol", function->raw_name);
    json_close_function(json, document->labels->names[number], function->may_be_incomplete);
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
        if (!json->rows_as_arrays)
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
        write_position(document, node->label, call_paths_position(document->paths, i), true);
        json_close_row(json);
    }
    json_close(json, ']');
}

void json_write_profile(struct json_writer *json, const struct graph *graph,
                        struct used_sources *sources)
{
    g_autoptr(CallPaths) paths = call_paths_new(graph, PATHS_BY_ADDRESS);
    g_autoptr(PathLabels) labels = path_labels_new(paths);
    g_autoptr(GHashTable) file_numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    struct document document = {
        json,   graph,        paths,
        labels, file_numbers, sources ? *sources : (struct used_sources){files, NULL}};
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
    json_open(json, "files", '[');
    for (guint i = 0; i < document.sources.files->len; i++)
        json_string(json, NULL, document.sources.files->pdata[i]);
    json_close(json, ']');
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
    json_write_profile(&json, graph, NULL);
    if (graph->profile->source->timings->len > 0)
        write_timings(&json, graph->profile->source);
    json_close(&json, '}');
    text_char(out, '\n');
    return true;
}
