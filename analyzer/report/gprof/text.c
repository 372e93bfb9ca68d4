/* The text report: its parts in gprof's order, with form feeds between them. */
#include "analyzer/report/gprof/tables.h"

struct table {
    enum report_part part;
    const char *traditional_title;
    void (*print)(const struct printer *), (*explain)(const struct printer *);
};

static void start_page(const struct printer *printer)
{
    if (printer->options->follows_output || text_position(printer->out) > 0)
        text_string(printer->out, "\f\n");
}

static void print_table(const struct printer *printer, const struct table *table)
{
    const struct report_options *options = printer->options;
    if (!(options->parts & table->part))
        return;
    start_page(printer);
    if (!options->brief && options->traditional) {
        text_printf(printer->out, "\n\n\n%s\n", table->traditional_title);
        table->explain(printer);
    }
    table->print(printer);
    if (!options->brief && !options->traditional)
        table->explain(printer);
}

static void print_tables(const struct graph *graph, const struct report_options *options, FILE *out)
{
    static const struct table flat = {REPORT_FLAT, "flat profile:", print_flat_profile,
                                      explain_flat_profile};
    static const struct table call_graph = {REPORT_GRAPH, "call graph profile:", print_call_graph,
                                            explain_call_graph};
    static const struct table worst_cases = {REPORT_FLAT, "worst cases:", print_worst_cases,
                                             explain_worst_cases};
    g_autoptr(TextWriter) writer = text_writer_new(out);
    g_auto(Numbering) numbering = numbering_new(graph);
    struct printer printer = {graph, options, &numbering, writer};
    print_table(&printer, options->traditional ? &call_graph : &flat);
    if (graph->profile->source->timings->len > 0)
        print_table(&printer, &worst_cases);
    print_table(&printer, options->traditional ? &flat : &call_graph);
    if (options->parts & REPORT_GRAPH) {
        start_page(&printer);
        print_index(&printer);
    }
}

bool report_write_text(const struct graph *graph, const struct report_options *options, FILE *out,
                       GError **error)
{
    static const struct {
        enum report_part part;
        report_writer *write;
    } listings[] = {
        {REPORT_COUNTS, report_write_counts},
        {REPORT_ANNOTATE, report_write_annotated_source},
        {REPORT_FUNCTION_ORDER, report_write_function_order},
        {REPORT_FILE_ORDER, report_write_file_order},
    };
    if (options->parts & (REPORT_FLAT | REPORT_GRAPH))
        print_tables(graph, options, out);
    struct report_options rest = *options;
    rest.follows_output = rest.follows_output || options->parts & (REPORT_FLAT | REPORT_GRAPH);
    for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
        if (!(options->parts & listings[i].part))
            continue;
        if (!listings[i].write(graph, &rest, out, error))
            return false;
        rest.follows_output = true;
    }
    return true;
}
