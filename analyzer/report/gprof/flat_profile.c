/* The flat profile: each row's own time and its calls. */
#include "analyzer/base/sort.h"
#include "analyzer/report/gprof/row_iterator.h"
#include "analyzer/report/gprof/tables.h"

/* The unit of the two columns of time per call. */
struct prefix {
    char letter;
    double factor;
};

static struct prefix choose_prefix(const struct printer *printer)
{
    static const struct prefix prefixes[] = {{'T', 1e-12}, {'G', 1e-9}, {'M', 1e-6}, {'K', 1e-3},
                                             {' ', 1},     {'m', 1e3},  {'u', 1e6},  {'n', 1e9},
                                             {'p', 1e12},  {'f', 1e15}, {'a', 1e18}};
    if (printer->options->traditional)
        return (struct prefix){'m', 1e3};
    const struct graph *graph = printer->graph;
    double longest = 0;
    for (uint32_t i = 0; i < graph->row_count; i++) {
        const struct graph_row *row = &graph->rows[i];
        if (row->calls > 0)
            longest = MAX(longest, (row->self + row->children) / (double)row->calls);
    }
    longest /= graph->metric.rate;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (prefixes[i].factor * longest >= 1 && prefixes[i].factor * longest < 1000)
            return prefixes[i];
    return prefixes[0];
}

static void print_heading(const struct printer *printer, struct prefix prefix)
{
    const struct graph *graph = printer->graph;
    struct text_writer *out = printer->out;
    if (printer->options->traditional) {
        print_granularity(printer, graph->flat_total, graph->metric.unit);
    } else {
        char period[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(period, sizeof period, "%g", 1.0 / graph->metric.rate);
        text_printf(out, "Flat profile:\n\nEach sample counts as %s %s.\n", period,
                    graph->metric.unit);
    }
    if (graph->flat_total <= 0)
        text_string(out, " no time accumulated\n\n");
    char per_call[sizeof "ms/call"];
    snprintf(per_call, sizeof per_call, "%c%c/call", prefix.letter, graph->metric.abbreviation);
    text_string(out, "  %   cumulative   self              self     total           \n");
    text_printf(out, " time %9.9s  %8.8s    calls %8s %8s  name    \n", graph->metric.unit,
                graph->metric.unit, per_call, per_call);
}

static void print_calls(const struct printer *printer, const struct graph_row *row, double factor)
{
    if (row->calls == 0) {
        text_spaces(printer->out, 29);
        return;
    }
    double rate = printer->graph->metric.rate, calls = (double)row->calls;
    text_char(printer->out, ' ');
    text_uint(printer->out, row->calls, 8);
    text_char(printer->out, ' ');
    text_fixed(printer->out, factor * row->self / rate / calls, 8, 2);
    text_char(printer->out, ' ');
    text_fixed(printer->out, factor * (row->self + row->children) / rate / calls, 8, 2);
    text_spaces(printer->out, 2);
}

static void print_row(const struct printer *printer, uint32_t index, double cumulative,
                      double factor)
{
    const struct graph *graph = printer->graph;
    const struct graph_row *row = &graph->rows[index];
    bool traditional = printer->options->traditional;
    double percent = 100 * row->self / (graph->flat_total > 0 ? graph->flat_total : 1);
    text_fixed(printer->out, percent, traditional ? 5 : 6, traditional ? 1 : 2);
    print_seconds(printer, cumulative, traditional ? 10 : 9);
    print_seconds(printer, row->self, 8);
    print_calls(printer, row, factor);
    if (traditional && graph->profile->has_calls) {
        print_reference(printer, index, true, true);
    } else {
        print_name(printer, index);
        print_mark(printer, index);
    }
    text_char(printer->out, '\n');
}

static uint64_t calls_key(const void *rows, uint32_t row)
{
    return ~((const struct graph_row *)rows)[row].calls;
}

static uint64_t self_key(const void *rows, uint32_t row)
{
    return descending(((const struct graph_row *)rows)[row].self);
}

void print_flat_profile(const struct printer *printer)
{
    const struct graph *graph = printer->graph;
    g_autofree uint32_t *order = g_new(uint32_t, graph->row_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->row_count; i++) {
        const struct graph_row *row = &graph->rows[printer->numbering->by_name[i]];
        if (graph_row_passes(row, FILTER_FLAT) &&
            (row->self != 0 || row->calls != 0 || graph->options->selection.unused))
            order[count++] = printer->numbering->by_name[i];
    }
    sort_by_key(order, count, calls_key, graph->rows);
    sort_by_key(order, count, self_key, graph->rows);

    struct prefix prefix = choose_prefix(printer);
    print_heading(printer, prefix);
    double cumulative = 0;
    struct row_iterator iterator = {.graph = graph, .entries = order, .count = count};
    for (uint32_t row; row_iterator_next(&iterator, &row);) {
        cumulative += graph->rows[row].self;
        print_row(printer, row, cumulative, prefix.factor);
    }
}
