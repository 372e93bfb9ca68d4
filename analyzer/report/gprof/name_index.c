/* The index that ends the call graph: functions by name, then cycles, in three columns. */
#include "analyzer/graph/read_ahead.h"
#include "analyzer/report/gprof/tables.h"

#define COLUMNS 3
#define TAG_WIDTH 6
#define DEFAULT_WIDTH 80
#define TRADITIONAL_NAME_WIDTH 19

/* What tells a row from another of the same name. */
static void print_origin(const struct printer *printer, uint32_t index)
{
    const struct graph *graph = printer->graph;
    const struct graph_row *row = &graph->rows[index];
    const char *origin = NULL;
    if (row->kind == ROW_INLINED)
        origin = "inlined";
    else if (row->symbol != GMON_NONE && row->module != GMON_EXECUTABLE)
        origin = program_module_name(graph->program, row->module);
    else if (row->is_static && !graph->options->by_line)
        origin = graph_row_position(graph, index).file;
    if (!origin)
        return;
    text_string(printer->out, " (");
    print_path(printer, origin);
    text_char(printer->out, ')');
}

/* `item` is as in `by_index`. Its tag ends at the output position `tag_end`, if there is room. */
static void print_item(const struct printer *printer, uint32_t item, uint64_t tag_end)
{
    const struct graph *graph = printer->graph;
    struct text_writer *out = printer->out;
    bool is_row = item < graph->row_count, traditional = printer->options->traditional;
    uint32_t cycle = item - graph->row_count;
    uint32_t index = is_row ? graph->rows[item].index : graph->cycles[cycle].index;
    int64_t room = (int64_t)(tag_end - text_position(out)) - tag_length(index);
    text_spaces(out, traditional ? TAG_WIDTH - tag_length(index) : MAX(room, 1));
    print_tag(printer, index, is_row ? graph->rows[item].shown : graph->cycles[cycle].shown);
    text_char(out, ' ');

    uint64_t start = text_position(out);
    if (!is_row) {
        text_printf(out, "<cycle %u>", cycle + 1);
    } else if (traditional) {
        const char *name = graph->rows[item].raw_name;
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
    g_autofree uint32_t *items = g_new(uint32_t, (size_t)graph->row_count + graph->cycle_count);
    size_t count = 0;
    for (uint32_t i = 0; i < graph->row_count; i++) {
        const struct graph_row *row = &graph->rows[graph->by_name[i]];
        if (row->self != 0 || row->calls != 0 || graph->options->unused ||
            (graph->measured && row->children != 0))
            items[count++] = graph->by_name[i];
    }
    for (uint32_t cycle = 0; cycle < graph->cycle_count; cycle++)
        items[count++] = graph->row_count + cycle;

    text_string(printer->out, "Index by function name\n\n");
    unsigned width = printer->options->width ? printer->options->width : DEFAULT_WIDTH;
    uint64_t column_width = (width - 1) / COLUMNS + 2;
    size_t lines = (count + COLUMNS - 1) / COLUMNS;
    for (size_t line = 0; line < lines; line++) {
        uint64_t tag_end = text_position(printer->out) + TAG_WIDTH;
        for (size_t i = line; i < count; i += lines, tag_end += column_width) {
            read_rows_ahead(graph, items + (i - line), count - (i - line), line);
            print_item(printer, items[i], tag_end);
        }
        text_char(printer->out, '\n');
    }
}
