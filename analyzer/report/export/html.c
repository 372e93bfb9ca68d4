/* The HTML page: the files of page/, around the data of a profile or a comparison. */
#include "analyzer/graph/build.h"
#include "analyzer/report/export/exports.h"
#include "analyzer/report/export/html_data.h"
#include "analyzer/report/export/json.h"
#include "analyzer/report/page/page.h"
#include "analyzer/report/summary.h"

/* The graphs that a page shows. Wall time is the sum of the two before it, which the page works
 * out itself, so that graph only gives its summary. */
enum { TIME_CPU, TIME_WAIT, TIME_WALL, TIME_KINDS };

struct page_graphs {
    const struct graph *of_kind[TIME_KINDS]; /* only the first, if the profile has no waits */
    struct graph *built[TIME_KINDS];         /* those that we own */
    struct graph_options options[TIME_KINDS];
};

/* Builds the graphs of the kinds of time that `chosen` is not. Free them after a failure too. */
static bool find_graphs(struct page_graphs *graphs, const struct graph *chosen, GError **error)
{
    static const char *const metrics[TIME_KINDS] = {METRIC_CPU, METRIC_WAIT, METRIC_WALL};
    *graphs = (struct page_graphs){.of_kind = {chosen}};
    if (!chosen->metric.is_time || !profile_has_waits(chosen->profile->source))
        return true;
    for (size_t kind = 0; kind < TIME_KINDS; kind++) {
        graphs->of_kind[kind] = chosen;
        if (strcmp(metrics[kind], chosen->metric.name) == 0)
            continue;
        struct graph_options *options = &graphs->options[kind];
        *options = *chosen->options;
        options->resolve.metric = metrics[kind];
        /* A summary needs the stacks only to tell what a symspec leaves of the time. */
        options->resolve.no_callers |= kind == TIME_WALL && !any_symspecs_given(options->filters);
        /* A symspec may name a function that only waits, or never does. */
        if (options->unmatched == UNMATCHED_FAILS)
            options->unmatched = UNMATCHED_IS_LISTED;
        graphs->of_kind[kind] = graphs->built[kind] = graph_rebuild(chosen, options, error);
        if (!graphs->built[kind])
            return false;
    }
    return true;
}

static void write_summaries(struct json_writer *json, const struct page_graphs *graphs)
{
    json_open(json, "summaries", '[');
    for (size_t kind = 0; kind < TIME_KINDS && graphs->of_kind[kind]; kind++) {
        g_autoptr(GPtrArray) lines = report_summary(
            graphs->of_kind[kind], &(struct summary_options){.place = SUMMARY_IN_PAGE});
        json_open_row(json);
        json_string(json, "time", graphs->of_kind[kind]->metric.name);
        json_strings(json, "lines", lines);
        json_close_row(json);
    }
    json_close(json, ']');
}

static struct json_writer open_page(struct text_writer *out)
{
    struct json_writer json = {.out = out, .rows_as_arrays = true};
    text_string(out, (const char *)page_before_data);
    json_open(&json, NULL, '{');
    return json;
}

static void close_page(struct json_writer *json)
{
    json_close(json, '}');
    text_string(json->out, (const char *)page_after_data);
}

bool report_write_html(const struct graph *graph, const struct report_options *options,
                       FILE *stream, GError **error)
{
    struct page_graphs graphs;
    bool found = find_graphs(&graphs, graph, error);
    if (found) {
        g_autoptr(TextWriter) out = text_writer_new(stream);
        struct json_writer json = open_page(out);
        json_string(&json, "time", graph->metric.name);
        write_summaries(&json, &graphs);
        html_write_profile(&json, graphs.of_kind, graphs.of_kind[TIME_WAIT] ? TIME_WALL : 1,
                           options);
        close_page(&json);
    }
    for (size_t kind = 0; kind < TIME_KINDS; kind++)
        graph_free(graphs.built[kind]);
    return found;
}

void comparison_write_html(const struct comparison *comparison, struct text_writer *out)
{
    g_autoptr(GPtrArray) names = g_ptr_array_sized_new(comparison->function_count);
    for (uint32_t i = 0; i < comparison->function_count; i++)
        g_ptr_array_add(names, (void *)comparison->functions[i].name);
    struct json_writer json = open_page(out);
    json_write_comparison(&json, comparison);
    html_write_labels(&json, names);
    close_page(&json);
}
