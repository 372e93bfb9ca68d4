#include "analyzer/graph/views/comparison.h"

#include "gmon/base/row_index.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STANDARD_ERRORS 2

bool comparison_is_significant(const struct comparison *comparison, const double time[SIDES])
{
    /* A count of samples is its own variance. */
    double variance = time[SIDE_OLD] * comparison->period[SIDE_OLD] +
                      time[SIDE_NEW] * comparison->period[SIDE_NEW];
    return time_change(time) * time_change(time) > STANDARD_ERRORS * STANDARD_ERRORS * variance;
}

bool comparison_calls_regressed(const struct compared_function *function, double percent)
{
    const uint64_t *calls = function->calls;
    return calls[SIDE_OLD] > 0 && calls[SIDE_NEW] > calls[SIDE_OLD] &&
           (double)calls_distance(calls) * 100 > percent * (double)calls[SIDE_OLD];
}

bool comparison_time_regressed(const struct comparison *comparison,
                               const struct compared_function *function, double percent)
{
    return comparison_is_significant(comparison, function->self) &&
           time_change(function->self) * 100 > percent * comparison->whole.self[SIDE_OLD];
}

static void add_row(struct compared_function *function, enum side side, const struct graph *graph,
                    uint32_t index)
{
    const struct graph_row *row = &graph->rows[index];
    function->present[side] = true;
    function->may_be_incomplete |= graph_function(graph, index)->may_be_incomplete;
    function->calls[side] = gmon_saturating_add(function->calls[side], graph_row_all_calls(row));
    function->self[side] += row->graph_self / graph->metric.rate;
    function->total[side] += graph_row_total(row) / graph->metric.rate;
}

/* One function can call another of its name, as C++ destructors do: that time is in both totals. */
static void count_namesakes_once(struct comparison *comparison, enum side side,
                                 const uint32_t *function_of)
{
    const struct graph *graph = comparison->graphs[side];
    const uint32_t *number_of = comparison->labels[side]->number_of;
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const struct arc *arc = &graph->arcs[i];
        uint32_t caller = number_of[arc->caller], callee = number_of[arc->callee];
        if (caller == callee || caller == GMON_NONE || callee == GMON_NONE ||
            function_of[caller] != function_of[callee])
            continue;
        struct compared_function *function = &comparison->functions[function_of[callee]];
        double once = function->total[side] - graph_arc_total(graph, arc) / graph->metric.rate;
        function->total[side] = MAX(once, function->self[side]);
    }
}

static bool has_name(const void *functions, uint32_t index, const void *name)
{
    return g_strcmp0(((const struct compared_function *)functions)[index].name, name) == 0;
}

/* Returns a new array of the function for each of the side's label numbers. */
static uint32_t *add_functions(struct comparison *comparison, enum side side,
                               struct row_index *by_name)
{
    const struct graph *graph = comparison->graphs[side];
    const struct path_labels *labels = comparison->labels[side];
    uint32_t *function_of = g_new(uint32_t, labels->count);
    for (uint32_t i = 0; i < labels->count; i++) {
        const char *name = labels->names[i];
        function_of[i] =
            row_index_find_or_add(by_name, row_hash(g_str_hash(name), 0), has_name,
                                  comparison->functions, name, comparison->function_count);
        comparison->function_count += function_of[i] == comparison->function_count;

        struct compared_function *function = &comparison->functions[function_of[i]];
        function->name = name;
        function->is_frame_only = labels->label_of[i] >= graph->row_count;
        if (!function->is_frame_only) {
            add_row(function, side, graph, labels->label_of[i]);
            add_row(&comparison->whole, side, graph, labels->label_of[i]);
        }
    }
    count_namesakes_once(comparison, side, function_of);
    comparison->whole.total[side] = comparison->whole.self[side];
    return function_of;
}

/* What functions are sorted by, in order: changes that are certain come before those that may be
 * sampling error, whatever their size. */
struct rank {
    double sizes[5];
    const struct compared_function *function;
};

static struct rank rank_of(const struct comparison *comparison,
                           const struct compared_function *function)
{
    double self = fabs(time_change(function->self)), total = fabs(time_change(function->total));
    return (struct rank){{comparison_is_significant(comparison, function->self) ? self : 0,
                          comparison_is_significant(comparison, function->total) ? total : 0,
                          (double)calls_distance(function->calls), self, total},
                         function};
}

static int larger_change_first(const void *left, const void *right)
{
    const struct rank *a = left, *b = right;
    for (size_t i = 0; i < G_N_ELEMENTS(a->sizes); i++)
        if (a->sizes[i] != b->sizes[i])
            return a->sizes[i] > b->sizes[i] ? -1 : 1;
    return strcmp(a->function->name, b->function->name);
}

/* Returns a new array of where each function went. */
static uint32_t *sort_functions(struct comparison *comparison)
{
    uint32_t count = comparison->function_count;
    g_autofree struct compared_function *unsorted = comparison->functions;
    g_autofree struct rank *ranks = g_new(struct rank, count + 1);
    for (uint32_t i = 0; i < count; i++)
        ranks[i] = rank_of(comparison, &unsorted[i]);
    qsort(ranks, count, sizeof *ranks, larger_change_first);

    uint32_t *moved_to = g_new(uint32_t, count);
    comparison->functions = g_new(struct compared_function, count);
    for (uint32_t i = 0; i < count; i++) {
        comparison->functions[i] = *ranks[i].function;
        moved_to[ranks[i].function - unsorted] = i;
    }
    return moved_to;
}

static bool is_path(const void *nodes, uint32_t index, const void *key)
{
    const struct path_node *a = (const struct path_node *)nodes + index, *b = key;
    return a->parent == b->parent && a->label == b->label;
}

static uint32_t find_path(struct comparison *comparison, struct row_index *index, uint32_t parent,
                          uint32_t function)
{
    struct path_node node = {parent, function, GMON_NONE, PATH_NO_ADDRESS, 0};
    uint32_t found =
        row_index_find_or_add(index, row_hash(parent, function), is_path,
                              comparison->paths[SIDE_OLD], &node, comparison->path_count);
    if (found == comparison->path_count) {
        comparison->paths[SIDE_OLD][found] = comparison->paths[SIDE_NEW][found] = node;
        comparison->path_count++;
    }
    return found;
}

static void add_paths(struct comparison *comparison, enum side side, const struct call_paths *paths,
                      const uint32_t *function_of, const uint32_t *moved_to,
                      struct row_index *index)
{
    g_autofree uint32_t *joined = g_new(uint32_t, paths->count);
    for (uint32_t i = 0; i < paths->count; i++) {
        const struct path_node *node = &paths->nodes[i];
        uint32_t parent = node->parent == GMON_NONE ? GMON_NONE : joined[node->parent];
        uint32_t function = moved_to[function_of[comparison->labels[side]->number_of[node->label]]];
        joined[i] = find_path(comparison, index, parent, function);
        comparison->paths[side][joined[i]].self += node->self / paths->graph->metric.rate;
    }
}

struct comparison *comparison_new(const struct graph *old_graph, const struct graph *new_graph,
                                  GError **error)
{
    if (strcmp(old_graph->metric.unit, new_graph->metric.unit) != 0) {
        gmon_fail(error, GMON_ERROR_INPUT,
                  "the old profile counts %s and the new one %s: compare profiles of one kind",
                  old_graph->metric.unit, new_graph->metric.unit);
        return NULL;
    }
    struct comparison *comparison = g_new(struct comparison, 1);
    *comparison = (struct comparison){.graphs = {old_graph, new_graph}, .whole.name = "<all>"};
    struct call_paths *paths[SIDES];
    size_t most_functions = 0, most_paths = 0;
    for (enum side side = 0; side < SIDES; side++) {
        const struct graph *graph = comparison->graphs[side];
        paths[side] = call_paths_new(graph, PATHS_BY_LABEL);
        comparison->labels[side] = path_labels_new(paths[side]);
        comparison->period[side] =
            totals_value_per_hit(&graph->selection->totals) / graph->metric.rate;
        most_functions += comparison->labels[side]->count;
        most_paths += paths[side]->count;
    }

    struct row_index by_name = {0}, by_parent = {0};
    uint32_t *function_of[SIDES];
    comparison->functions = g_new0(struct compared_function, most_functions);
    for (enum side side = 0; side < SIDES; side++) {
        function_of[side] = add_functions(comparison, side, &by_name);
        comparison->paths[side] = g_new0(struct path_node, most_paths);
    }
    g_autofree uint32_t *moved_to = sort_functions(comparison);
    for (enum side side = 0; side < SIDES; side++) {
        add_paths(comparison, side, paths[side], function_of[side], moved_to, &by_parent);
        g_free(function_of[side]);
        call_paths_free(paths[side]);
    }
    row_index_clear(&by_name);
    row_index_clear(&by_parent);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    for (enum side side = 0; side < SIDES; side++) {
        g_free(comparison->paths[side]);
        path_labels_free(comparison->labels[side]);
    }
    g_free(comparison->functions);
    g_free(comparison);
}
