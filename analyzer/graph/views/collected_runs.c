#include "analyzer/graph/views/collected_runs.h"

#include "analyzer/graph/views/hot_rows.h"

#include <string.h>

struct collected_runs *collected_runs_new(void)
{
    struct collected_runs collected = {
        .functions = g_array_new(false, true, sizeof(struct compared_function)),
        .runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .paths = {g_array_new(false, false, sizeof(struct path_node)),
                  g_array_new(false, false, sizeof(struct path_node))},
        .by_parent = child_index_new(),
        .names = g_string_chunk_new(1 << 16)};
    return g_memdup2(&collected, sizeof collected);
}

void collected_runs_free(struct collected_runs *collected)
{
    for (enum side side = 0; side < SIDES; side++)
        g_array_unref(collected->paths[side]);
    g_array_unref(collected->functions);
    g_ptr_array_unref(collected->runs);
    row_index_clear(&collected->by_name);
    child_index_clear(&collected->by_parent);
    g_string_chunk_free(collected->names);
    g_free(collected);
}

static bool has_name(const void *functions, uint32_t index, const void *name)
{
    return strcmp(((const struct compared_function *)functions)[index].name, name) == 0;
}

static uint32_t find_function(struct collected_runs *collected, const char *name)
{
    GArray *functions = collected->functions;
    uint32_t index = row_index_find_or_add(&collected->by_name, row_hash(g_str_hash(name), 0),
                                           has_name, functions->data, name, functions->len);
    if (index == functions->len) {
        g_array_set_size(functions, index + 1);
        COLLECTED_FUNCTION(collected, index)->name = g_string_chunk_insert(collected->names, name);
    }
    return index;
}

static void add_row(struct compared_function *function, struct figures *figures, enum side side,
                    const struct graph *graph, uint32_t index)
{
    const struct graph_row *row = &graph->rows[index];
    const struct function *known = graph_function(graph, index);
    function->present[side] = true;
    function->may_be_incomplete |= known->may_be_incomplete;
    function->is_wait = known->kind == FUNCTION_MARK && arcprof_mark_is_wait(known->address);
    function->is_start_up = row_is_start_up(graph, index);
    function->is_no_code = known->kind == FUNCTION_MARK && !function->is_wait;
    figures->calls = gmon_saturating_add(figures->calls, graph_row_all_calls(row));
    figures->self += row->graph_self / graph->metric.rate;
    figures->total += graph_row_total(row) / graph->metric.rate;
}

/* One function can call another of its name, as C++ destructors do: that time is in both totals. */
static void count_namesakes_once(GArray *run, const struct graph *graph,
                                 const struct path_labels *labels, const uint32_t *function_of)
{
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const struct arc *arc = &graph->arcs[i];
        uint32_t caller = labels->number_of[arc->caller], callee = labels->number_of[arc->callee];
        if (caller == callee || caller == GMON_NONE || callee == GMON_NONE ||
            function_of[caller] != function_of[callee])
            continue;
        struct figures *figures = RUN_FIGURES(run, function_of[callee]);
        double once = figures->total - graph_arc_total(graph, arc) / graph->metric.rate;
        figures->total = MAX(once, figures->self);
    }
}

/* Returns a new array of the function for each of the run's label numbers. */
static uint32_t *add_functions(struct collected_runs *collected, enum side side,
                               const struct graph *graph, const struct path_labels *labels)
{
    uint32_t *function_of = g_new0(uint32_t, (size_t)labels->count + 1);
    for (uint32_t i = 0; i < labels->count; i++)
        function_of[i] = find_function(collected, labels->names[i]);
    GArray *run = g_array_new(false, true, sizeof(struct figures));
    g_ptr_array_add(collected->runs, g_array_set_size(run, collected->functions->len));
    for (uint32_t i = 0; i < labels->count; i++) {
        struct compared_function *function = COLLECTED_FUNCTION(collected, function_of[i]);
        function->is_frame_only = labels->label_of[i] >= graph->row_count;
        if (!function->is_frame_only)
            add_row(function, RUN_FIGURES(run, function_of[i]), side, graph, labels->label_of[i]);
    }
    count_namesakes_once(run, graph, labels, function_of);
    return function_of;
}

static uint32_t find_path(struct collected_runs *collected, uint32_t parent, uint32_t function)
{
    struct path_node node = {parent, function, GMON_NONE, PATH_NO_ADDRESS, 0};
    uint32_t count = collected->paths[SIDE_OLD]->len;
    uint32_t found = path_node_find_or_add(&collected->by_parent,
                                           (void *)collected->paths[SIDE_OLD]->data, count, &node);
    for (enum side side = 0; side < SIDES && found == count; side++)
        g_array_append_val(collected->paths[side], node);
    return found;
}

static void add_paths(struct collected_runs *collected, enum side side,
                      const struct call_paths *paths, const struct path_labels *labels,
                      const uint32_t *function_of)
{
    g_autofree uint32_t *joined = g_new(uint32_t, paths->count);
    for (uint32_t i = 0; i < paths->count; i++) {
        const struct path_node *node = &paths->nodes[i];
        uint32_t parent = node->parent == GMON_NONE ? GMON_NONE : joined[node->parent];
        joined[i] = find_path(collected, parent, function_of[labels->number_of[node->label]]);
        g_array_index(collected->paths[side], struct path_node, joined[i]).self +=
            node->self / paths->graph->metric.rate;
    }
}

/* The time that one of the selected threads' samples stands for: of those that found a thread
 * blocked if `is_wait`, and otherwise of those that found it running. */
static double period_of(const struct graph *graph, bool is_wait)
{
    if (!graph->metric.has_waits)
        return totals_value_per_hit(&graph->selection->totals) / graph->metric.rate;
    double time = 0, hits = 0;
    for (uint32_t i = 0; i < graph->profile->thread_count; i++) {
        const struct thread *thread = &graph->profile->threads[i];
        if (graph->selection->totals.has_thread[i]) {
            time += is_wait ? thread->blocked : thread->running;
            hits += (double)(is_wait ? thread->recorded->wait_samples : thread->recorded->samples);
        }
    }
    return MAX(hits > 0 ? time / hits : 0, graph->metric.period);
}

/* A time's variance is that time by its period. A run without samples still tells its period, so
 * each counts as having a trace of time. */
static void add_variances(struct collected_runs *collected, enum side side,
                          const struct graph *graph)
{
    double times[2] = {1e-9, 1e-9};
    for (uint32_t i = 0; i < graph->tables.sample_count; i++) {
        struct sample sample = graph_counted_sample(graph, i);
        times[sample.wait != 0] += graph->rows[sample.function].shown ? sample.value : 0;
    }
    for (int is_wait = 0; is_wait < 2; is_wait++) {
        collected->time[side][is_wait] += times[is_wait] / graph->metric.rate;
        collected->variance[side][is_wait] +=
            times[is_wait] / graph->metric.rate * period_of(graph, is_wait);
    }
}

void collected_runs_add(struct collected_runs *collected, enum side side, const struct graph *graph)
{
    add_variances(collected, side, graph);

    g_autoptr(CallPaths) paths = call_paths_new(graph, PATHS_BY_LABEL);
    g_autoptr(PathLabels) labels = path_labels_new(paths);
    g_autofree uint32_t *function_of = add_functions(collected, side, graph, labels);
    add_paths(collected, side, paths, labels, function_of);
}
