#include "analyzer/graph/views/paths.h"

#include "analyzer/graph/views/path_estimate.h"

#include <stdio.h>

/* The sampled stacks, followed by the estimated paths of the samples that have none. */
static GArray *unmerged_nodes(const struct graph *graph, enum path_detail detail)
{
    const struct stack_tree *stacks = &graph->stacks;
    GArray *nodes = g_array_sized_new(false, false, sizeof(struct path_node), stacks->frame_count);
    g_array_set_size(nodes, stacks->frame_count);
    for (uint32_t i = 0; i < stacks->frame_count; i++) {
        const struct graph_frame *frame = &stacks->frames[i];
        g_array_index(nodes, struct path_node, i) = (struct path_node){
            frame->parent, frame->row, frame->thread, frame->address, frame->self};
    }
    if (graph->estimate.rows)
        append_estimated_paths(graph, detail == PATHS_BY_ADDRESS, nodes);
    return nodes;
}

static bool *find_nodes_with_time(const struct path_node *nodes, uint32_t count)
{
    bool *has_time = g_new0(bool, count);
    for (uint32_t i = count; i-- > 0;) {
        has_time[i] |= nodes[i].self > 0;
        if (has_time[i] && nodes[i].parent != GMON_NONE)
            has_time[nodes[i].parent] = true;
    }
    return has_time;
}

static bool is_shown(const struct graph *graph, uint32_t label)
{
    if (label < graph->row_count)
        return graph->rows[label].shown;
    return label < path_gap_label(graph) && graph->cycles[label - graph->row_count].shown;
}

static uint32_t add_node(struct call_paths *paths, struct child_index *index, struct path_node node)
{
    uint32_t found = path_node_find_or_add(index, paths->nodes, paths->count, &node);
    if (found == paths->count)
        paths->nodes[paths->count++] = node;
    else
        paths->nodes[found].self += node.self;
    return found;
}

/* Rewrites the first `count` nodes in place, which works because parents come first. */
static void merge_nodes(struct call_paths *paths, uint32_t count, enum path_detail detail)
{
    uint32_t gap = path_gap_label(paths->graph);
    g_autofree bool *has_time = find_nodes_with_time(paths->nodes, count);
    g_autofree uint32_t *merged = g_new(uint32_t, count);
    struct child_index index = child_index_new();
    for (uint32_t i = 0; i < count; i++) {
        if (!has_time[i])
            continue;
        struct path_node node = paths->nodes[i];
        if (node.parent != GMON_NONE)
            node.parent = merged[node.parent];
        if (!is_shown(paths->graph, node.label))
            node.label = gap;
        if (detail < PATHS_BY_THREAD)
            node.thread = GMON_NONE;
        if (detail < PATHS_BY_ADDRESS || node.label == gap)
            node.address = PATH_NO_ADDRESS;

        merged[i] = node.parent;
        if (node.label == gap && node.parent == GMON_NONE)
            continue;
        if (node.label == gap && paths->nodes[node.parent].label == gap)
            paths->nodes[node.parent].self += node.self;
        else
            merged[i] = add_node(paths, &index, node);
    }
    child_index_clear(&index);
}

struct call_paths *call_paths_new(const struct graph *graph, enum path_detail detail)
{
    uint32_t count;
    struct call_paths *paths = g_new0(struct call_paths, 1);
    paths->graph = graph;
    paths->nodes = take_elements(unmerged_nodes(graph, detail), &count);
    merge_nodes(paths, count, detail);
    return paths;
}

void call_paths_free(struct call_paths *paths)
{
    g_free(paths->nodes);
    g_free(paths);
}

void call_paths_stack(const struct path_node *nodes, uint32_t node, GArray *stack)
{
    uint32_t depth = 0;
    for (uint32_t at = node; at != GMON_NONE; at = nodes[at].parent)
        depth++;
    g_array_set_size(stack, depth);
    for (uint32_t i = 0; i < depth; i++, node = nodes[node].parent)
        g_array_index(stack, uint32_t, i) = node;
}

static uint32_t inline_depth(const struct call_paths *paths, uint32_t node)
{
    uint32_t depth = 0;
    for (; node != GMON_NONE; node = paths->nodes[node].parent, depth++) {
        uint32_t label = paths->nodes[node].label;
        if (label >= paths->graph->row_count ||
            graph_function(paths->graph, label)->kind != FUNCTION_INLINED)
            break;
    }
    return depth;
}

struct source_position call_paths_position(const struct call_paths *paths, uint32_t node)
{
    const struct graph *graph = paths->graph;
    uint64_t address = paths->nodes[node].address;
    if (address == PATH_NO_ADDRESS)
        return (struct source_position){0};
    const struct module *module = graph_row_module(graph, paths->nodes[node].label);
    if (graph->profile->options.inlines && paths->nodes[node].self == 0) {
        /* The frames of one address are a chain, and each is on the line that calls the next. */
        g_autoptr(GArray) chain = g_array_new(false, false, sizeof(struct inline_frame));
        module_inline_chain(module, address, chain);
        uint32_t depth = inline_depth(paths, node);
        if (depth < chain->len)
            return g_array_index(chain, struct inline_frame, depth).called_at;
    }
    return module_position(module, address);
}

static const char *make_name(const struct graph *graph, uint32_t label, GStringChunk *names)
{
    if (label < graph->row_count)
        return graph_row_name(graph, label);
    if (label == path_gap_label(graph))
        return "<frames left out>";
    g_autofree char *name = g_strdup_printf("<cycle %u as a whole>", label - graph->row_count + 1);
    return g_string_chunk_insert(names, name);
}

static bool row_has_time(const struct graph *graph, uint32_t row)
{
    return graph->rows[row].shown && graph_row_total(&graph->rows[row]) > 0;
}

static struct path_labels *list_labels(const struct call_paths *paths,
                                       bool (*lists_row)(const struct graph *, uint32_t))
{
    const struct graph *graph = paths->graph;
    uint32_t limit = path_gap_label(graph) + 1;
    g_autofree bool *used = g_new0(bool, limit);
    for (uint32_t i = 0; i < paths->count; i++)
        used[paths->nodes[i].label] = true;

    struct path_labels *labels = g_new(struct path_labels, 1);
    *labels = (struct path_labels){.label_of = g_new(uint32_t, limit),
                                   .number_of = g_new(uint32_t, limit),
                                   .names = g_new(const char *, limit),
                                   .made_names = g_string_chunk_new(BUFSIZ)};
    for (uint32_t label = 0; label < limit; label++) {
        labels->number_of[label] = GMON_NONE;
        if (used[label] || (label < graph->row_count && lists_row(graph, label))) {
            labels->number_of[label] = labels->count;
            labels->label_of[labels->count] = label;
            labels->names[labels->count++] = make_name(graph, label, labels->made_names);
        }
    }
    return labels;
}

struct path_labels *path_labels_new(const struct call_paths *paths)
{
    return list_labels(paths, graph_row_is_exported);
}

struct path_labels *path_labels_with_time(const struct call_paths *paths)
{
    return list_labels(paths, row_has_time);
}

void path_labels_free(struct path_labels *labels)
{
    g_free(labels->label_of);
    g_free(labels->number_of);
    g_free(labels->names);
    g_string_chunk_free(labels->made_names);
    g_free(labels);
}
