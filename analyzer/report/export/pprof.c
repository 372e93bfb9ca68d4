/* pprof's profile.proto, gzipped. Top-level fields may come in any order, so each string, function
 * and location is written when it is first needed. */
#include "analyzer/base/prefetch.h"
#include "analyzer/report/encoding/protobuf.h"
#include "analyzer/report/export/exports.h"
#include "gmon/base/row_index.h"

/* Field numbers, message by message. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING };
enum { TIME_NANOS = 9, DURATION_NANOS, PERIOD_TYPE, PERIOD, COMMENT };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_BUILD_ID };
enum { MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINE_FRAMES = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE, FUNCTION_START_LINE };

/* Gives ids, from 1, to pairs of words. */
struct id_table {
    struct row_index index;
    GArray *keys;
};

struct pprof {
    struct protobuf *out;
    const struct graph *graph;
    const struct call_paths *paths;
    const struct path_labels *labels;
    GHashTable *shared_strings; /* by pointer */
    uint32_t string_count;
    struct id_table inlined_functions;
    /* By label and address. The outer frames come first, so they get the shortest ids. */
    struct id_table locations;
    GArray *chain, *lines;
};

struct line {
    uint32_t function, number;
};

static bool is_pair(const void *pairs, uint32_t index, const void *key)
{
    return memcmp((const uint64_t *)pairs + 2 * (size_t)index, key, 2 * sizeof(uint64_t)) == 0;
}

static uint32_t find_id(struct id_table *table, uint64_t first, uint64_t second, bool *is_new)
{
    uint64_t key[2] = {first, second};
    uint32_t index = row_index_find_or_add(&table->index, row_hash(first, second), is_pair,
                                           table->keys->data, key, table->keys->len);
    *is_new = index == table->keys->len;
    if (*is_new)
        g_array_append_vals(table->keys, key, 1);
    return index + 1;
}

static uint32_t add_string(struct pprof *file, const char *text)
{
    protobuf_string(file->out, STRING, text);
    return file->string_count++;
}

/* For text that outlives the file and comes up often. NULL is the empty string. */
static uint32_t shared_string(struct pprof *file, const char *text)
{
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(file->shared_strings, text));
    if (text && !index) {
        index = add_string(file, text);
        g_hash_table_insert(file->shared_strings, (void *)text, GUINT_TO_POINTER(index));
    }
    return index;
}

static void write_type(struct pprof *file, unsigned field, const char *name, const char *unit)
{
    uint32_t name_index = add_string(file, name), unit_index = add_string(file, unit);
    size_t start = protobuf_open(file->out, field);
    protobuf_uint(file->out, TYPE_NAME, name_index);
    protobuf_uint(file->out, TYPE_UNIT, unit_index);
    protobuf_close(file->out, start);
}

static void write_header(struct pprof *file)
{
    const struct graph *graph = file->graph;
    const struct metric *metric = &graph->metric;
    g_autofree char *whole_unit = whole_unit_name(metric, "nanoseconds");
    const char *unit = !metric->is_time && metric->rate == 1 ? "count" : whole_unit;
    add_string(file, "");
    write_type(file, SAMPLE_TYPE, "calls", "count");
    write_type(file, SAMPLE_TYPE, metric->name, unit); /* the last is pprof's default */
    write_type(file, PERIOD_TYPE, metric->name, unit);
    protobuf_uint(file->out, PERIOD, (uint64_t)whole_unit_weigher(metric, NANO).scale);
    protobuf_uint(file->out, TIME_NANOS, graph->profile->source->run.start_ns);
    protobuf_uint(file->out, DURATION_NANOS, graph->profile->source->run.elapsed_ns);
    if (!graph->measured)
        protobuf_uint(file->out, COMMENT, add_string(file, "Stacks are " ESTIMATED_LABEL "."));
}

static void write_mapping(struct pprof *file, uint32_t module)
{
    const struct module *recorded = &file->graph->profile->modules[module];
    uint32_t path_index = shared_string(file, recorded->path);
    uint32_t build_id = shared_string(file, recorded->build_id);
    size_t start = protobuf_open(file->out, MAPPING);
    protobuf_uint(file->out, MAPPING_ID, module + 1);
    protobuf_uint(file->out, MAPPING_LIMIT, INT64_MAX);
    protobuf_uint(file->out, MAPPING_FILE, path_index);
    protobuf_uint(file->out, MAPPING_BUILD_ID, build_id);
    /* These keep pprof from looking up the addresses again. */
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
        protobuf_uint(file->out, field, true);
    protobuf_close(file->out, start);
}

static void write_function(struct pprof *file, uint32_t id, const char *name, const char *raw_name,
                           struct source_position position)
{
    uint32_t name_index = add_string(file, name);
    /* pprof takes a name that equals the system name for C++, and cuts out what is in <>. */
    uint32_t raw_index = raw_name && strcmp(name, raw_name) != 0 ? add_string(file, raw_name) : 0;
    uint32_t file_index = shared_string(file, position.file);
    size_t start = protobuf_open(file->out, FUNCTION);
    protobuf_uint(file->out, FUNCTION_ID, id);
    protobuf_uint(file->out, FUNCTION_NAME, name_index);
    protobuf_uint(file->out, FUNCTION_SYSTEM_NAME, raw_index);
    protobuf_uint(file->out, FUNCTION_FILE, file_index);
    protobuf_uint(file->out, FUNCTION_START_LINE, position.line);
    protobuf_close(file->out, start);
}

/* A label's function has the id of its number plus one. Inlined functions follow. */
static void write_label_functions(struct pprof *file)
{
    for (uint32_t i = 0; i < file->labels->count; i++) {
        uint32_t label = file->labels->label_of[i];
        if (label < file->graph->row_count)
            write_function(file, i + 1, file->labels->names[i],
                           graph_function(file->graph, label)->raw_name,
                           graph_row_position(file->graph, label));
        else
            write_function(file, i + 1, file->labels->names[i], NULL, (struct source_position){0});
    }
}

static uint32_t inlined_function(struct pprof *file, uint32_t module, uint64_t address,
                                 const struct inline_frame *frame)
{
    bool is_new;
    uint32_t id = file->labels->count + find_id(&file->inlined_functions, (uintptr_t)frame->name,
                                                (uintptr_t)frame->declared.file, &is_new);
    if (is_new) {
        const char *name =
            resolved_readable_name(file->graph->profile, module, frame->name, address);
        write_function(file, id, name, frame->name, frame->declared);
    }
    return id;
}

/* Sets `lines` to the functions at a node's address, the innermost first. */
static void find_lines(struct pprof *file, uint32_t node)
{
    const struct graph *graph = file->graph;
    const struct path_node *at = &file->paths->nodes[node];
    struct line line = {.number = call_paths_position(file->paths, node).line};
    g_array_set_size(file->lines, 0);
    g_array_set_size(file->chain, 0);
    /* Under --inlines and -l the rows stand for the inlined functions already. */
    if (line.number && !graph->profile->options.inlines && !graph->profile->options.by_line) {
        const struct module *module = graph_row_module(graph, at->label);
        module_inline_chain(module, at->address, file->chain);
        for (guint i = file->chain->len; i-- > 0;) {
            const struct inline_frame *frame = &g_array_index(file->chain, struct inline_frame, i);
            line.function = inlined_function(file, module->index, at->address, frame);
            g_array_append_val(file->lines, line);
            line.number = frame->called_at.line;
        }
    }
    line.function = file->labels->number_of[at->label] + 1;
    g_array_append_val(file->lines, line);
}

static void write_location(struct pprof *file, uint32_t id, uint32_t label, uint64_t address,
                           const struct line *lines, guint line_count)
{
    size_t start = protobuf_open(file->out, LOCATION);
    protobuf_uint(file->out, LOCATION_ID, id);
    if (label < file->graph->row_count &&
        graph_function(file->graph, label)->module < GMON_MODULE_UNKNOWN)
        protobuf_uint(file->out, LOCATION_MAPPING, graph_function(file->graph, label)->module + 1);
    protobuf_uint(file->out, LOCATION_ADDRESS, address);
    for (guint i = 0; i < line_count; i++) {
        size_t line_start = protobuf_open(file->out, LOCATION_LINE);
        protobuf_uint(file->out, LINE_FUNCTION, lines[i].function);
        protobuf_uint(file->out, LINE_NUMBER, lines[i].number);
        protobuf_close(file->out, line_start);
    }
    protobuf_close(file->out, start);
}

/* Stands for a label where no address is known. */
static uint32_t label_location(struct pprof *file, uint32_t label)
{
    bool is_new;
    uint32_t id = find_id(&file->locations, label, PATH_NO_ADDRESS, &is_new);
    if (is_new)
        write_location(file, id, label, 0,
                       &(struct line){.function = file->labels->number_of[label] + 1}, 1);
    return id;
}

static uint32_t node_location(struct pprof *file, uint32_t node)
{
    const struct path_node *at = &file->paths->nodes[node];
    if (at->address == PATH_NO_ADDRESS)
        return label_location(file, at->label);
    bool is_new;
    uint32_t id = find_id(&file->locations, at->label, at->address, &is_new);
    if (is_new) {
        find_lines(file, node);
        write_location(file, id, at->label, at->address, (void *)file->lines->data,
                       file->lines->len);
    }
    return id;
}

static void write_sample(struct pprof *file, const uint32_t *locations, size_t depth,
                         uint64_t calls, uint64_t time, uint32_t thread)
{
    struct protobuf *out = file->out;
    uint32_t key = 0, text = 0;
    if (thread != GMON_NONE) {
        key = shared_string(file, "thread");
        text = shared_string(file, resolved_thread_label(file->graph->profile, thread));
    }
    size_t start = protobuf_open(out, SAMPLE);
    protobuf_packed(out, SAMPLE_LOCATIONS, locations, depth);
    size_t part = protobuf_open(out, SAMPLE_VALUES);
    protobuf_varint(out, MIN(calls, INT64_MAX));
    protobuf_varint(out, time);
    protobuf_close(out, part);
    if (key) {
        part = protobuf_open(out, SAMPLE_LABEL);
        protobuf_uint(out, LABEL_KEY, key);
        protobuf_uint(out, LABEL_TEXT, text);
        protobuf_close(out, part);
    }
    protobuf_close(out, start);
}

/* All that a stack needs of a node. Stacks are most of the file, and walk these in no order. */
struct link {
    uint32_t parent, location;
};

static void write_time_samples(struct pprof *file)
{
    const struct call_paths *paths = file->paths;
    g_autofree struct link *links = g_new0(struct link, paths->count);
    g_autofree uint32_t *stack = g_new(uint32_t, paths->count);
    struct weigher weigher = whole_unit_weigher(&file->graph->metric, NANO);
    for (uint32_t i = 0; i < paths->count; i++) {
        const struct path_node *ahead = &paths->nodes[MIN(i + PREFETCH_BATCH, paths->count - 1)];
        row_index_prefetch(&file->locations.index, row_hash(ahead->label, ahead->address));
        links[i] = (struct link){paths->nodes[i].parent, node_location(file, i)};
        uint64_t time = weigh(&weigher, paths->nodes[i].self);
        if (time == 0)
            continue;
        size_t depth = 0;
        for (uint32_t at = i; at != GMON_NONE; at = links[at].parent)
            stack[depth++] = links[at].location;
        write_sample(file, stack, depth, 0, time, paths->nodes[i].thread);
    }
}

/* An arc is a stack of two frames, and the calls from no listed caller a stack of one. */
static void write_call_samples(struct pprof *file, uint32_t callee)
{
    const struct graph *graph = file->graph;
    const struct graph_row *row = &graph->rows[callee];
    uint64_t left = graph_row_all_calls(row);
    if (left == 0)
        return;
    uint32_t stack[2] = {label_location(file, callee)};
    for (uint32_t i = 0; i < row->in_count; i++) {
        const struct arc *arc = &graph->arcs[graph->arcs_in[row->first_in + i]];
        if (arc->count == 0 || file->labels->number_of[arc->caller] == GMON_NONE)
            continue;
        stack[1] = label_location(file, arc->caller);
        write_sample(file, stack, 2, arc->count, 0, GMON_NONE);
        left -= MIN(left, arc->count);
    }
    if (left)
        write_sample(file, stack, 1, left, 0, GMON_NONE);
}

static struct id_table id_table_new(void)
{
    return (struct id_table){.keys = g_array_new(false, false, sizeof(uint64_t[2]))};
}

static void id_table_clear(struct id_table *table)
{
    row_index_clear(&table->index);
    g_array_unref(table->keys);
}

bool report_write_pprof(const struct graph *graph, const struct report_options *options,
                        FILE *stream, GError **error)
{
    (void)options;
    struct protobuf *out = protobuf_new(stream, error);
    if (!out)
        return false;
    g_autoptr(CallPaths) paths = call_paths_new(graph, PATHS_BY_ADDRESS);
    g_autoptr(PathLabels) labels = path_labels_new(paths);
    g_autoptr(GHashTable) shared_strings = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) chain = g_array_new(false, false, sizeof(struct inline_frame));
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(struct line));
    struct pprof file = {.out = out,
                         .graph = graph,
                         .paths = paths,
                         .labels = labels,
                         .shared_strings = shared_strings,
                         .inlined_functions = id_table_new(),
                         .locations = id_table_new(),
                         .chain = chain,
                         .lines = lines};
    write_header(&file);
    for (uint32_t module = 0; module < graph->profile->module_count; module++)
        write_mapping(&file, module);
    write_label_functions(&file);
    write_time_samples(&file);
    for (uint32_t i = 0; i < labels->count && labels->label_of[i] < graph->row_count; i++)
        write_call_samples(&file, labels->label_of[i]);
    id_table_clear(&file.inlined_functions);
    id_table_clear(&file.locations);
    protobuf_free(out);
    return true;
}
