#include "analyzer/graph/rows.h"

#define DEFAULT_RATE 100

/* The first histogram, or else the first thread, sets the clock that all time is converted to. */
static bool choose_clock(struct graph *graph, GError **error)
{
    const struct gmon_profile *profile = graph->profile;
    bool has_threads = profile->threads->len > 0;
    graph->rate = has_threads ? GMON_THREAD(profile, 0)->rate : DEFAULT_RATE;
    graph->unit = "seconds";
    graph->abbreviation = 's';
    graph->bin_bytes = has_threads;
    graph->has_samples = has_threads || profile->histograms->len > 0;
    if (!has_threads && graph->has_samples) {
        const struct gmon_histogram *first = GMON_HISTOGRAM(profile, 0);
        double width =
            (double)first->granule * (double)first->numerator / (double)first->denominator;
        graph->rate = first->rate;
        graph->unit = first->unit;
        graph->abbreviation = first->abbreviation;
        graph->bin_bytes = (uint64_t)CLAMP(width + 0.5, 1, 0x1p63);
    }
    for (guint i = 0; i < profile->histograms->len; i++)
        if (strcmp(GMON_HISTOGRAM(profile, i)->unit, graph->unit) != 0)
            return gmon_fail(error, GMON_ERROR_INPUT,
                             "the profile counts both '%s' and '%s', which do not add up",
                             graph->unit, GMON_HISTOGRAM(profile, i)->unit);
    return true;
}

static GArray *new_array(guint element_size, guint expected)
{
    return g_array_sized_new(false, false, element_size, expected);
}

static void builder_init(struct builder *builder)
{
    guint calls = builder->profile->arcs->len;
    guint functions = program_image(builder->graph->program, GMON_EXECUTABLE)->symbol_count;
    builder->graph->private->details = new_array(sizeof(struct row_details), functions);
    builder->rows = new_array(sizeof(struct graph_row), functions);
    builder->arcs = new_array(sizeof(struct graph_arc), calls);
    builder->cycles = new_array(sizeof(struct graph_cycle), 0);
    builder->frames = new_array(sizeof(struct graph_frame), 0);
    builder->spots = new_array(sizeof(struct graph_spot), 0);
    builder->sites = new_array(sizeof(struct graph_site), calls);
    builder->blocks = new_array(sizeof(struct graph_block), 0);
    builder->site_ends = new_array(sizeof(struct arc_ends), calls);
    builder->bin_samples = new_array(sizeof(double), 0);
    if (symspecs_given(&builder->options->filters[FILTER_ARCS])) {
        builder->site_records = new_array(sizeof(uint32_t), calls);
        builder->graph->dropped_calls = g_new0(bool, calls + 1);
    }
    rows_init(builder);
}

static void *hand_over(GArray *array, uint32_t *count)
{
    *count = array->len;
    return g_array_free(array, false);
}

/* Gives the graph its arrays, and frees the rest. */
static void builder_finish(struct builder *builder)
{
    struct graph *graph = builder->graph;
    graph->rows = hand_over(g_array_set_size(builder->rows, builder->live_rows), &graph->row_count);
    graph->arcs = hand_over(builder->arcs, &graph->arc_count);
    graph->cycles = hand_over(builder->cycles, &graph->cycle_count);
    graph->frames = hand_over(builder->frames, &graph->frame_count);
    graph->spots = hand_over(builder->spots, &graph->spot_count);
    graph->sites = hand_over(builder->sites, &graph->site_count);
    graph->blocks = hand_over(builder->blocks, &graph->block_count);
    rows_clear(builder);
    clear_filters(builder);
    g_clear_pointer(&builder->site_ends, g_array_unref);
    g_clear_pointer(&builder->site_records, g_array_unref);
    g_array_unref(builder->bin_samples);
    g_free(builder->thread_selected);
    g_free(builder->module_selected);
    g_free(builder->frame_arcs);
    g_free(builder->bottom_up);
}

static bool has_symspecs(const struct graph_options *options)
{
    for (const struct symspec_lists *lists = options->filters;
         lists < options->filters + FILTER_KINDS; lists++)
        if (symspecs_given(lists))
            return true;
    return false;
}

/* Makes every row, with the spots, sites and frames that point at them. */
static void collect(struct builder *builder)
{
    struct graph *graph = builder->graph;
    collect_histograms(builder);
    if (graph->measured)
        collect_stacks(builder);
    else
        collect_stackless_frames(builder);
    collect_calls(builder);
    if (builder->options->static_calls)
        collect_static_calls(builder);
    collect_basic_blocks(builder);

    uint32_t touched = builder->rows->len;
    if (!graph->measured || builder->options->unused || has_symspecs(builder->options))
        add_remaining_rows(builder);
    builder->live_rows = builder->options->unused ? builder->rows->len : touched;
    graph->rows = (struct graph_row *)builder->rows->data;
    graph->row_count = builder->rows->len;
}

static void drop_filtered_spots(struct builder *builder)
{
    guint kept = 0;
    for (guint i = 0; i < builder->spots->len; i++)
        if (graph_row_passes(ROW(builder, SPOT(builder, i)->row), FILTER_FLAT))
            *SPOT(builder, kept++) = *SPOT(builder, i);
    g_array_set_size(builder->spots, kept);
}

static void compute(struct builder *builder)
{
    apply_filters(builder);
    credit_stackless_spots(builder);
    join_sites_into_arcs(builder);
    filter_stacks(builder);
    row_index_clear(&builder->arc_index);
    link_arcs(builder);
    order_rows(builder);
    find_cycles(builder);
    propagate_time(builder);
    if (builder->graph->measured) {
        measure_time(builder);
        show_reached_rows(builder);
    }
    drop_filtered_spots(builder);
    number_rows(builder);
}

struct graph *graph_build(const struct gmon_profile *profile, struct program *program,
                          const struct graph_options *options, GPtrArray *notices, GError **error)
{
    struct graph *graph = g_new0(struct graph, 1);
    graph->profile = profile;
    graph->program = program;
    graph->options = options;
    graph->measured = has_stacks(profile);
    graph->has_arcs = graph->measured || profile->arcs->len > 0;
    graph->private = g_new0(struct graph_private, 1);

    graph->private->strings = g_string_chunk_new(4096);
    label_threads(graph);

    struct builder builder = {
        .graph = graph, .profile = profile, .options = options, .notices = notices};
    builder_init(&builder);
    bool valid = choose_clock(graph, error) && select_threads_and_modules(&builder, error);
    if (valid) {
        collect(&builder);
        compute(&builder);
    }
    builder_finish(&builder);
    if (valid)
        return graph;
    graph_free(graph);
    return NULL;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    void *arrays[] = {graph->rows,     graph->arcs,          graph->cycles,          graph->frames,
                      graph->spots,    graph->sites,         graph->blocks,          graph->arcs_in,
                      graph->arcs_out, graph->members,       graph->by_address,      graph->by_name,
                      graph->by_index, graph->dropped_calls, graph->private->threads};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    g_array_unref(graph->private->details);
    g_string_chunk_free(graph->private->strings);
    g_free(graph->private);
    g_free(graph);
}
