/* Folded stacks: "outer;inner WEIGHT" on each line, in millionths of the unit. A comparison has
 * two weights, old and new, which flamegraph.pl draws as a differential flame graph. */
#include "analyzer/report/encoding/escape.h"
#include "analyzer/report/export/exports.h"

struct folder {
    struct text_writer *out;
    bool estimated;
    GString *names; /* escaped once, however many stacks hold them */
    GArray *starts; /* size_t by label, and one more: where its name is */
    GArray *stack;
};

static struct folder folder_new(struct text_writer *out, bool estimated)
{
    struct folder folder = {out, estimated, g_string_new(NULL),
                            g_array_new(false, true, sizeof(size_t)),
                            g_array_new(false, false, sizeof(uint32_t))};
    g_array_set_size(folder.starts, 1);
    return folder;
}

static void folder_clear(struct folder *folder)
{
    g_string_free(folder->names, true);
    g_array_unref(folder->starts);
    g_array_unref(folder->stack);
}

/* Readers would take the end of "worker 2" for a weight. */
static bool ends_in_number(const char *name)
{
    const char *space = strrchr(name, ' ');
    return space && space[1 + strspn(space + 1, "0123456789.")] == '\0';
}

static void add_name(struct folder *folder, const char *name)
{
    escape_line(folder->names, name, ends_in_number(name) ? "; " : ";");
    g_array_append_val(folder->starts, folder->names->len);
}

static void write_stack(struct folder *folder, const struct path_node *nodes, uint32_t node)
{
    /* The format has no comments, so the label is a root frame. */
    if (folder->estimated)
        text_string(folder->out, "<" ESTIMATED_LABEL ">;");
    call_paths_stack(nodes, node, folder->stack);
    for (guint i = folder->stack->len; i-- > 0;) {
        uint32_t label = nodes[g_array_index(folder->stack, uint32_t, i)].label;
        const size_t *start = &g_array_index(folder->starts, size_t, label);
        text_bytes(folder->out, folder->names->str + start[0], start[1] - start[0]);
        text_char(folder->out, i ? ';' : ' ');
    }
}

bool report_write_folded(const struct graph *graph, const struct report_options *options,
                         FILE *stream, GError **error)
{
    (void)options, (void)error;
    g_autoptr(TextWriter) out = text_writer_new(stream);
    g_autoptr(CallPaths) paths = call_paths_new(graph, PATHS_BY_LABEL);
    g_autoptr(PathLabels) labels = path_labels_new(paths);
    struct folder folder = folder_new(out, !graph->measured);
    for (uint32_t label = 0; label <= path_gap_label(graph); label++)
        add_name(&folder,
                 labels->number_of[label] == GMON_NONE ? "" : path_label_name(labels, label));

    struct weigher weigher = {.scale = MICRO / graph->metric.rate};
    for (uint32_t i = 0; i < paths->count; i++) {
        uint64_t weight = weigh(&weigher, paths->nodes[i].self);
        if (weight == 0)
            continue;
        write_stack(&folder, paths->nodes, i);
        text_uint(out, weight, 0);
        text_char(out, '\n');
    }
    folder_clear(&folder);
    return true;
}

void comparison_write_folded(const struct comparison *comparison, struct text_writer *out)
{
    struct folder folder = folder_new(out, !comparison->graphs[SIDE_OLD]->measured ||
                                               !comparison->graphs[SIDE_NEW]->measured);
    for (uint32_t i = 0; i < comparison->function_count; i++)
        add_name(&folder, comparison->functions[i].name);

    struct weigher old_weigher = {.scale = MICRO}, new_weigher = {.scale = MICRO};
    for (uint32_t i = 0; i < comparison->path_count; i++) {
        uint64_t old_weight = weigh(&old_weigher, comparison->paths[SIDE_OLD][i].self);
        uint64_t new_weight = weigh(&new_weigher, comparison->paths[SIDE_NEW][i].self);
        if (old_weight == 0 && new_weight == 0)
            continue;
        write_stack(&folder, comparison->paths[SIDE_OLD], i);
        text_uint(out, old_weight, 0);
        text_char(out, ' ');
        text_uint(out, new_weight, 0);
        text_char(out, '\n');
    }
    folder_clear(&folder);
}
