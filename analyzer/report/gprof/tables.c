#include "analyzer/report/gprof/tables.h"

#include "analyzer/base/base_name.h"
#include "analyzer/report/encoding/escape.h"

void print_path(const struct printer *printer, const char *path)
{
    text_string(printer->out, printer->options->full_paths ? path : base_name(path));
}

static void print_position(const struct printer *printer, uint32_t row)
{
    const struct graph *graph = printer->graph;
    struct source_position position = graph_row_position(graph, row);
    if (!position.file)
        return;
    text_string(printer->out, " (");
    print_path(printer, position.file);
    text_char(printer->out, ':');
    text_uint(printer->out, position.line, 0);
    if (graph->profile->options.by_line) {
        text_string(printer->out, " @ ");
        text_hex(printer->out, graph_function(graph, row)->address);
    }
    text_char(printer->out, ')');
}

void print_name(const struct printer *printer, uint32_t row)
{
    /* Symbols are printed as gprof prints them, but a program may give a thread any name. */
    if (graph_function(printer->graph, row)->kind == FUNCTION_GROUP)
        text_escaped(printer->out, graph_row_name(printer->graph, row));
    else
        text_string(printer->out, graph_row_name(printer->graph, row));
    if (printer->graph->profile->options.by_line || printer->options->inline_file_names)
        print_position(printer, row);
}

void print_tag(const struct printer *printer, uint32_t index, bool square)
{
    text_char(printer->out, square ? '[' : '(');
    text_uint(printer->out, index, 0);
    text_char(printer->out, square ? ']' : ')');
}

int tag_length(uint32_t index)
{
    return (int)strlen("[]") + digit_count(index);
}

void print_mark(const struct printer *printer, uint32_t row)
{
    if (graph_function(printer->graph, row)->may_be_incomplete)
        text_string(printer->out, INCOMPLETE_MARK);
}

void print_reference(const struct printer *printer, uint32_t row, bool counted, bool is_callee)
{
    const struct graph_row *named = &printer->graph->rows[row];
    print_name(printer, row);
    if (counted && is_callee)
        print_mark(printer, row);
    if (named->cycle != GMON_NONE) {
        text_string(printer->out, " <cycle ");
        text_uint(printer->out, named->cycle + 1, 0);
        text_char(printer->out, '>');
    }
    text_char(printer->out, ' ');
    /* gprof2dot wants a count on each line that ends in square brackets, and skips the others. */
    print_tag(printer, printer->numbering->numbers[row], named->shown && counted);
}

void print_seconds(const struct printer *printer, double samples, int width)
{
    text_char(printer->out, ' ');
    text_fixed(printer->out, samples / printer->graph->metric.rate, width, 2);
}

void print_granularity(const struct printer *printer, double total, const char *unit)
{
    text_string(printer->out, "\ngranularity: each sample hit covers ");
    text_uint(printer->out, printer->graph->profile->bin_bytes, 0);
    text_string(printer->out, " byte(s)");
    if (total <= 0)
        return;
    text_string(printer->out, " for ");
    text_fixed(printer->out, 100 / total, 0, 2);
    text_string(printer->out, "% of");
    print_seconds(printer, total, 0);
    text_printf(printer->out, " %s\n\n", unit);
}
