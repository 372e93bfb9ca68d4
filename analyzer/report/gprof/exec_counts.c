/* -C: how often each function and basic block ran, in the form of a compiler's messages. */
#include "analyzer/base/sort.h"
#include "analyzer/report/encoding/text_writer.h"
#include "analyzer/report/gprof/row_blocks.h"

static uint64_t line_of(const void *graph, uint32_t row)
{
    return graph_row_position(graph, row).line;
}

static const char *file_of(const void *graph, uint32_t row)
{
    return graph_row_position(graph, row).file;
}

/* Sorts by file and line. Rows without a position stay before or after those, as their addresses
 * are. */
static void sort_rows(const struct graph *graph, uint32_t *rows, uint32_t count)
{
    g_autofree uint32_t *last = g_new(uint32_t, count);
    uint32_t first = 0, last_count = 0;
    while (first < count && !file_of(graph, rows[first]))
        first++;
    uint32_t end = first;
    for (uint32_t i = first; i < count; i++) {
        if (file_of(graph, rows[i]))
            rows[end++] = rows[i];
        else
            last[last_count++] = rows[i];
    }
    for (uint32_t i = 0; i < last_count; i++)
        rows[end + i] = last[i];
    sort_by_key(rows + first, end - first, line_of, graph);
    sort_by_string(rows + first, end - first, file_of, graph);
}

static void print_count(struct text_writer *out, const struct graph *graph, uint32_t row,
                        uint64_t address, uint64_t count)
{
    if (count == 0 && !graph->options->selection.unused)
        return;
    struct source_position position = graph_row_position(graph, row);
    text_string(out, position.file ? position.file : "<unknown>");
    text_char(out, ':');
    text_uint(out, position.line, 0);
    text_string(out, ": (");
    text_string(out, graph_function(graph, row)->raw_name);
    text_string(out, ":0x");
    text_hex(out, address);
    text_string(out, ") ");
    text_uint(out, count, 0);
    text_string(out, " executions\n");
}

bool report_write_counts(const struct graph *graph, const struct report_options *options, FILE *out,
                         GError **error)
{
    (void)error;
    g_autofree struct row_blocks *blocks = row_blocks_new(graph);
    g_autofree uint32_t *rows = g_new(uint32_t, graph->row_count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->row_count; i++) {
        uint32_t index = graph->by_address[i];
        const struct graph_row *row = &graph->rows[index];
        bool listed =
            row->calls || blocks[index].count ||
            (graph->options->selection.unused && graph_function(graph, index)->symbol != GMON_NONE);
        if (listed && graph_row_passes(row, FILTER_COUNTS))
            rows[count++] = index;
    }
    sort_rows(graph, rows, count);

    g_autoptr(TextWriter) writer = text_writer_new(out);
    if (options->follows_output)
        text_string(writer, "\f\n");
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = rows[i];
        print_count(writer, graph, row, graph_function(graph, row)->address,
                    graph->rows[row].calls);
        for (uint32_t n = 0; n < blocks[row].count; n++)
            print_count(writer, graph, row, blocks[row].first[n].address,
                        blocks[row].first[n].count);
    }
    return true;
}
