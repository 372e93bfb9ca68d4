/* --line-times: the source of the hottest functions, with the time of each line. */
#include "analyzer/base/base_name.h"
#include "analyzer/base/sort.h"
#include "analyzer/graph/build.h"
#include "analyzer/graph/views/line_costs.h"
#include "analyzer/report/encoding/text_writer.h"
#include "analyzer/report/gprof/numbering.h"
#include "analyzer/report/report.h"
#include "analyzer/report/source_file.h"

#include <inttypes.h>

enum { CONTEXT_LINES = 2, TIME_COLUMNS = 17, COUNT_WIDTH = 12, NUMBER_WIDTH = 7 };

struct listed_function {
    uint32_t row, number; /* gprof's index number breaks ties */
    const struct line_cost *first, *end;
};

struct page {
    const struct graph *graph;
    const struct report_options *options;
    struct text_writer *out;
    GHashTable *sources; /* path -> struct source_file, or NULL for a missing one */
};

static const struct source_file *source_of(struct page *page, const struct line_cost *cost)
{
    const char *path = cost->position.file;
    void *source;
    if (!g_hash_table_lookup_extended(page->sources, path, NULL, &source)) {
        source = source_file_open(graph_row_module(page->graph, cost->row), path,
                                  page->options->source_directories);
        g_hash_table_insert(page->sources, (char *)path, source);
        /* Nobody expects to have the sources of the system's libraries. */
        if (!source && graph_function(page->graph, cost->row)->module == GMON_EXECUTABLE)
            source_file_notice_missing(page->options->notices, path);
    }
    return source;
}

static double percent(const struct graph *graph, double samples)
{
    return graph->flat_total > 0 ? 100 * samples / graph->flat_total : 0;
}

static void print_count(struct text_writer *out, uint64_t count)
{
    text_char(out, ' ');
    if (count)
        text_uint(out, count, COUNT_WIDTH - 1);
    else
        text_spaces(out, COUNT_WIDTH - 1);
}

static void print_figures(const struct page *page, const struct line_cost *cost)
{
    if (cost->self > 0) {
        text_fixed(page->out, percent(page->graph, cost->self), 7, 2);
        text_fixed(page->out, cost->self / page->graph->metric.rate, TIME_COLUMNS - 7, 3);
    } else {
        text_spaces(page->out, TIME_COLUMNS);
    }
    print_count(page->out, cost->executions);
    print_count(page->out, cost->calls_made);
}

static void print_line(const struct page *page, const struct source_file *source, uint32_t number,
                       const struct line_cost *cost)
{
    print_figures(page, cost);
    text_uint(page->out, number, NUMBER_WIDTH);
    size_t length = 0;
    const char *text = source ? source_file_line(source, number, &length) : "";
    text_spaces(page->out, length ? 2 : 0);
    text_bytes(page->out, text, length);
    text_char(page->out, '\n');
}

static void print_context(const struct page *page, const struct source_file *source, uint64_t from,
                          uint64_t to)
{
    for (uint64_t number = from; source && number < to && number <= source->line_count; number++)
        print_line(page, source, (uint32_t)number, &(struct line_cost){0});
}

/* Prints the costs that are in the same file as `cost`, and returns the next one. */
static const struct line_cost *print_file(struct page *page, const struct line_cost *cost,
                                          const struct line_cost *end)
{
    const char *path = cost->position.file;
    const struct source_file *source = source_of(page, cost);
    text_printf(page->out, " %% time %9.9s  executions  calls made   line  %s\n",
                page->graph->metric.unit, page->options->full_paths ? path : base_name(path));
    uint64_t unprinted = 0; /* the line after the last one printed */
    for (; cost < end && cost->position.file == path; cost++) {
        uint32_t line = cost->position.line;
        uint64_t from = line > CONTEXT_LINES ? line - CONTEXT_LINES : 1;
        if (unprinted && from > unprinted + CONTEXT_LINES + 1) {
            print_context(page, source, unprinted, unprinted + CONTEXT_LINES);
            text_spaces(page->out, TIME_COLUMNS + 2 * COUNT_WIDTH + NUMBER_WIDTH - 3);
            text_string(page->out, "...\n");
        } else if (unprinted) {
            from = unprinted;
        }
        print_context(page, source, from, line);
        print_line(page, source, line, cost);
        unprinted = (uint64_t)line + 1;
    }
    print_context(page, source, unprinted, unprinted + CONTEXT_LINES);
    return cost;
}

static void print_function(struct page *page, const struct listed_function *function)
{
    const struct graph *graph = page->graph;
    const struct graph_row *row = &graph->rows[function->row];
    text_printf(page->out, "*** %s: %.2f%% of the time, %.3f %s",
                graph_row_name(graph, function->row), percent(graph, row->self),
                row->self / graph->metric.rate, graph->metric.unit);
    if (row->calls)
        text_printf(page->out, ", %" PRIu64 " call%s", row->calls, row->calls == 1 ? "" : "s");
    text_char(page->out, '\n');

    const struct line_cost *cost = function->first;
    const struct line_cost *without_line = cost->position.file ? NULL : cost++;
    while (cost < function->end)
        cost = print_file(page, cost, function->end);
    if (without_line) {
        print_figures(page, without_line);
        text_string(page->out, "         (no line information)\n");
    }
    text_char(page->out, '\n');
}

static int compare_heat(const void *left, const void *right, void *context)
{
    const struct graph *graph = context;
    const struct listed_function *first = left, *second = right;
    const struct graph_row *a = &graph->rows[first->row], *b = &graph->rows[second->row];
    if (a->self != b->self)
        return COMPARE(b->self, a->self);
    return a->calls != b->calls ? COMPARE(b->calls, a->calls)
                                : COMPARE(first->number, second->number);
}

static GArray *hottest_first(const struct graph *graph, GArray *costs)
{
    g_auto(Numbering) numbering = numbering_new(graph);
    GArray *functions = g_array_new(false, false, sizeof(struct listed_function));
    const struct line_cost *cost = &g_array_index(costs, struct line_cost, 0);
    for (const struct line_cost *end = cost + costs->len; cost < end;) {
        struct listed_function function = {
            .row = cost->row, .number = numbering.numbers[cost->row], .first = cost};
        while (cost < end && cost->row == function.row)
            cost++;
        function.end = cost;
        if (graph_row_passes(&graph->rows[function.row], FILTER_ANNOTATE))
            g_array_append_val(functions, function);
    }
    g_array_sort_with_data(functions, compare_heat, (void *)graph);
    return functions;
}

static void close_source(void *source)
{
    source_file_close(source);
}

static void write_functions(const struct graph *graph, const struct report_options *options,
                            FILE *out)
{
    g_autoptr(GArray) costs = graph_line_costs(graph);
    g_autoptr(GArray) functions = hottest_first(graph, costs);
    g_autoptr(GHashTable) sources = g_hash_table_new_full(NULL, NULL, NULL, close_source);
    g_autoptr(TextWriter) writer = text_writer_new(out);
    struct page page = {graph, options, writer, sources};
    if (options->follows_output)
        text_string(writer, "\f\n");
    for (guint i = 0; i < functions->len; i++)
        print_function(&page, &g_array_index(functions, struct listed_function, i));
    if (g_hash_table_size(sources) == 0)
        gmon_notice(options->notices, "no source lines are known: compile with -g");
}

bool report_write_line_times(const struct graph *graph, const struct report_options *options,
                             FILE *out, GError **error)
{
    if (!graph->profile->options.by_line) {
        write_functions(graph, options, out);
        return true;
    }
    /* The rows of -l would take each function apart. */
    struct graph_options by_function = *graph->options;
    by_function.resolve.by_line = false;
    g_autoptr(Graph) functions = graph_rebuild(graph, &by_function, error);
    if (!functions)
        return false;
    write_functions(functions, options, out);
    return true;
}
