/* The index that ends the call graph: functions by name, then cycles, in three columns. */
#include "analyzer/report/gprof/row_iterator.h"
#include "analyzer/report/gprof/tables.h"

#define COLUMNS 3
#define TAG_WIDTH 6
#define DEFAULT_WIDTH 80
#define TRADITIONAL_NAME_WIDTH 19

/* Prints what tells a row from another of the same name. */
static void print_origin(const struct printer *printer, uint32_t index)
{
    const struct graph *graph = printer->graph;
    const struct function *function = graph_function(graph, index);
    const char *origin = NULL;
    if (function->kind == FUNCTION_INLINED)
        origin = "inlined";
    else if (function->symbol != GMON_NONE && function->module != GMON_EXECUTABLE)
        origin = resolved_module_name(graph->profile, function->module);
    else if (function->is_static && !graph->profile->options.by_line)
        origin = graph_row_position(graph, index).file;
    if (!origin)
        return;
    text_string(printer->out, " (");
    print_path(printer, origin);
    text_char(printer->out, ')');
}

/* `item` is an entry, as in struct numbering. Its tag ends at the output position `tag_end`, if
 * there is room. */
static void print_item(const struct printer *printer, uint32_t item, uint64_t tag_end)
{
    const struct graph *graph = printer->graph;
    struct text_writer *out = printer->out;
    bool is_row = item < graph->row_count, traditional = printer->options->traditional;
    uint32_t cycle = item - graph->row_count;
    uint32_t index = printer->numbering->numbers[item];
    int64_t room = (int64_t)(tag_end - text_position(out)) - tag_length(index);
    text_spaces(out, traditional ? TAG_WIDTH - tag_length(index) : MAX(room, 1));
    print_tag(printer, index, is_row ? graph->rows[item].shown : graph->cycles[cycle].shown);
    text_char(out, ' ');

    uint64_t start = text_position(out);
    if (!is_row) {
        text_printf(out, "<cycle %u>", cycle + 1);
    } else if (traditional) {
        const char *name = graph_function(graph, item)->raw_name;
        text_bytes(out, name, strnlen(name, TRADITIONAL_NAME_WIDTH));
    } else {
        print_name(printer, item);
        print_origin(printer, item);
    }
    if (traditional)
        text_spaces(out, TRADITIONAL_NAME_WIDTH - (int64_t)(text_position(out) - start));
}

void print_index(const struct printer *printer)
{
    const struct graph *graph = printer->graph;
    g_autofree uint32_t *items = g_new(uint32_t, (size_t)graph->row_count + graph->cycle_count + 1);
    size_t count = 0;
    for (uint32_t i = 0; i < graph->row_count; i++) {
        const struct graph_row *row = &graph->rows[printer->numbering->by_name[i]];
        if (row->self != 0 || row->calls != 0 || graph->options->selection.unused ||
            (graph->measured && row->children != 0))
            items[count++] = printer->numbering->by_name[i];
    }
    for (uint32_t cycle = 0; cycle < graph->cycle_count; cycle++)
        items[count++] = graph->row_count + cycle;

    text_string(printer->out, "Index by function name\n\n");
    unsigned width = printer->options->width ? printer->options->width : DEFAULT_WIDTH;
    uint64_t column_width = (width - 1) / COLUMNS + 2;
    size_t lines = (count + COLUMNS - 1) / COLUMNS;
    struct row_iterator columns[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++) {
        size_t first = MIN(i * lines, count);
        columns[i] = (struct row_iterator){
            .graph = graph, .entries = items + first, .count = MIN(lines, count - first)};
    }
    for (size_t line = 0; line < lines; line++) {
        uint64_t tag_end = text_position(printer->out) + TAG_WIDTH;
        uint32_t item;
        for (size_t i = 0; i < COLUMNS && row_iterator_next(&columns[i], &item); i++)
            print_item(printer, item, tag_end + i * column_width);
        text_char(printer->out, '\n');
    }
}
