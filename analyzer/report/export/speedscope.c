/* speedscope's file format: one sampled profile for each thread. */
#include "analyzer/base/sort.h"
#include "analyzer/report/encoding/json_writer.h"
#include "analyzer/report/export/exports.h"

struct speedscope {
    struct json_writer json;
    const struct call_paths *paths;
    const struct path_labels *labels;
};

struct stack {
    uint32_t thread, node;
};

static void write_frames(struct speedscope *file)
{
    const struct graph *graph = file->paths->graph;
    struct json_writer *json = &file->json;
    json_open(json, "frames", '[');
    for (uint32_t i = 0; i < file->labels->count; i++) {
        uint32_t label = file->labels->label_of[i];
        struct source_position position = {0};
        if (label < graph->row_count)
            position = graph_row_position(graph, label);
        json_open_row(json);
        json_string(json, "name", file->labels->names[i]);
        if (position.file) {
            json_string(json, "file", position.file);
            json_uint(json, "line", position.line);
        }
        json_close_row(json);
    }
    json_close(json, ']');
}

static void write_stacks(struct speedscope *file, const struct stack *samples, guint count)
{
    const struct path_node *nodes = file->paths->nodes;
    struct json_writer *json = &file->json;
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(uint32_t));
    json_open(json, "samples", '[');
    for (guint i = 0; i < count; i++) {
        call_paths_stack(nodes, samples[i].node, stack);
        json_open(json, NULL, '[');
        for (guint depth = stack->len; depth-- > 0;) {
            uint32_t label = nodes[g_array_index(stack, uint32_t, depth)].label;
            json_uint(json, NULL, file->labels->number_of[label]);
        }
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void write_profile(struct speedscope *file, const char *name, const struct stack *samples,
                          guint count)
{
    const struct graph *graph = file->paths->graph;
    struct json_writer *json = &file->json;
    json_open_row(json);
    json_string(json, "type", "sampled");
    json_string(json, "name", name);
    json_string(json, "unit", graph->metric.is_time ? "seconds" : "none");
    write_stacks(file, samples, count);
    double total = 0;
    json_open(json, "weights", '[');
    for (guint i = 0; i < count; i++) {
        double time = file->paths->nodes[samples[i].node].self / graph->metric.rate;
        json_decimal(json, NULL, time);
        total += time;
    }
    json_close(json, ']');
    json_uint(json, "startValue", 0);
    json_decimal(json, "endValue", total);
    json_close_row(json);
}

static int by_thread(const void *left, const void *right)
{
    const struct stack *a = left, *b = right;
    return COMPARE(a->thread, b->thread);
}

static void write_profiles(struct speedscope *file)
{
    const struct graph *graph = file->paths->graph;
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(struct stack));
    for (uint32_t i = 0; i < file->paths->count; i++)
        if (file->paths->nodes[i].self > 0)
            g_array_append_val(sorted, ((struct stack){file->paths->nodes[i].thread, i}));
    if (graph->measured)
        g_array_sort(sorted, by_thread);

    const struct stack *samples = (void *)sorted->data;
    json_open(&file->json, "profiles", '[');
    if (sorted->len == 0)
        write_profile(file, "no samples", NULL, 0);
    for (guint first = 0, end = 0; first < sorted->len; first = end) {
        uint32_t thread = samples[first].thread;
        while (end < sorted->len && samples[end].thread == thread)
            end++;
        const char *name = graph->measured ? resolved_thread_label(graph->profile, thread)
                                           : "paths " ESTIMATED_LABEL;
        write_profile(file, name, samples + first, end - first);
    }
    json_close(&file->json, ']');
}

bool report_write_speedscope(const struct graph *graph, const struct report_options *options,
                             FILE *stream, GError **error)
{
    (void)options, (void)error;
    g_autoptr(TextWriter) out = text_writer_new(stream);
    g_autoptr(CallPaths) paths = call_paths_new(graph, PATHS_BY_THREAD);
    g_autoptr(PathLabels) labels = path_labels_new(paths);
    struct speedscope file = {{.out = out}, paths, labels};
    struct json_writer *json = &file.json;
    json_open(json, NULL, '{');
    json_string(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_string(json, "exporter", "arcprof@" ARCPROF_VERSION);
    json_string(json, "name", export_program_name(graph));
    json_open(json, "shared", '{');
    write_frames(&file);
    json_close(json, '}');
    write_profiles(&file);
    json_close(json, '}');
    text_char(out, '\n');
    return true;
}
