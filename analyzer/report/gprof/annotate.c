/* -A: whole source files, with execution counts in the margin. */
#include "analyzer/base/base_name.h"
#include "analyzer/base/sort.h"
#include "analyzer/graph/build.h"
#include "analyzer/report/encoding/text_writer.h"
#include "analyzer/report/gprof/row_blocks.h"
#include "analyzer/report/source_file.h"
#include "gmon/write/output.h"

#include <inttypes.h>

enum { MARGIN_WIDTH = 16, COUNTS_WIDTH = 12 };

struct line {
    uint32_t number;
    uint32_t row;   /* the first with code of this line */
    uint64_t calls; /* of all the functions that start here */
};

struct file {
    const char *path;
    GArray *rows; /* uint32_t, by address */
    bool ran;
    uint64_t rank; /* the least rank_of_row() of its rows */
};

struct listing {
    const struct graph *graph;
    const struct report_options *options;
    const struct row_blocks *blocks;
    const bool *function_ran; /* by row */
    struct source_file *source;
    GArray *lines;       /* struct line, ascending */
    uint64_t last_count; /* which -x repeats */
};

static void free_file(void *data)
{
    struct file *file = data;
    g_array_unref(file->rows);
    g_free(file);
}

/* gprof meets files in the executable's symbol table, and then along its code. `position` is the
 * row's in the order by address. */
static uint64_t rank_of_row(const struct graph *graph, uint32_t position,
                            const uint32_t *listing_order)
{
    const struct function *function = graph_function(graph, graph->by_address[position]);
    bool is_listed = function->module == GMON_EXECUTABLE && function->kind == FUNCTION_SYMBOL;
    return is_listed ? listing_order[function->symbol] : (uint64_t)UINT32_MAX + position;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct file *a = *(struct file *const *)left, *b = *(struct file *const *)right;
    return COMPARE(b->rank, a->rank);
}

/* Returns the source files of the rows, with the one that gprof meets last coming first. It leaves
 * out libraries that have no counts, to save reading their lines. */
static GPtrArray *files_of_rows(const struct graph *graph, const struct row_blocks *blocks)
{
    g_autofree bool *counted = g_new0(bool, graph->profile->module_count);
    counted[GMON_EXECUTABLE] = true;
    for (uint32_t i = 0; i < graph->row_count; i++)
        if (graph_function(graph, i)->symbol != GMON_NONE && graph->rows[i].calls)
            counted[graph_function(graph, i)->module] = true;

    g_autofree uint32_t *listing_order =
        module_listing_order(resolved_module(graph->profile, GMON_EXECUTABLE));
    GPtrArray *files = g_ptr_array_new_with_free_func(free_file);
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < graph->row_count; i++) {
        uint32_t index = graph->by_address[i];
        const struct graph_row *row = &graph->rows[index];
        const struct function *function = graph_function(graph, index);
        if (function->symbol == GMON_NONE || function->kind == FUNCTION_INLINED ||
            !counted[function->module] || !graph_row_passes(row, FILTER_ANNOTATE))
            continue;
        const char *path = graph_row_position(graph, index).file;
        if (!path)
            continue;
        struct file *file = g_hash_table_lookup(by_path, path);
        if (!file) {
            file = g_new(struct file, 1);
            *file = (struct file){path, g_array_new(false, false, sizeof index), false, UINT64_MAX};
            g_ptr_array_add(files, file);
            g_hash_table_insert(by_path, (char *)path, file);
        }
        g_array_append_val(file->rows, index);
        file->ran |= row->calls || blocks[index].count;
        file->rank = MIN(file->rank, rank_of_row(graph, i, listing_order));
    }
    g_ptr_array_sort(files, compare_ranks);
    return files;
}

static bool has_run(const struct graph *graph, const struct graph_row *row)
{
    for (uint32_t i = 0; i < row->out_count; i++)
        if (graph->arcs[graph->arcs_out[row->first_out + i]].count)
            return true;
    return row->calls || row->self > 0;
}

/* Returns a new array that tells for each row whether its function ran. glibc counts no call of
 * main() or of a callback, but their samples and calls tell. */
static bool *find_functions_that_ran(const struct graph *graph)
{
    bool *ran = g_new0(bool, graph->row_count + 1);
    const uint32_t *order = graph->by_address;
    for (uint32_t first = 0, end = 0; first < graph->row_count; first = end) {
        const struct function *head = graph_function(graph, order[first]);
        bool any = false;
        for (;
             end < graph->row_count && graph_function(graph, order[end])->module == head->module &&
             graph_function(graph, order[end])->symbol == head->symbol;
             end++)
            any |= has_run(graph, &graph->rows[order[end]]);
        for (uint32_t i = first; i < end; i++)
            ran[order[i]] = any;
    }
    return ran;
}

static uint64_t line_of(const void *graph, uint32_t row)
{
    return graph_row_position(graph, row).line;
}

static GArray *lines_of_file(const struct graph *graph, struct file *file)
{
    uint32_t *rows = &g_array_index(file->rows, uint32_t, 0);
    sort_by_key(rows, file->rows->len, line_of, graph);
    GArray *lines = g_array_new(false, false, sizeof(struct line));
    struct line *last = NULL;
    for (guint i = 0; i < file->rows->len; i++) {
        struct line line = {graph_row_position(graph, rows[i]).line, rows[i], 0};
        if (!last || last->number != line.number) {
            g_array_append_val(lines, line);
            last = &g_array_index(lines, struct line, lines->len - 1);
        }
        last->calls = gmon_saturating_add(last->calls, graph->rows[rows[i]].calls);
    }
    return lines;
}

struct margin {
    GString *counts;
    uint64_t total;
};

static void add_count(struct listing *listing, struct margin *margin, uint64_t count)
{
    g_string_append_printf(margin->counts, "%s%" PRIu64, margin->counts->len ? "," : "", count);
    margin->total = gmon_saturating_add(margin->total, count);
    listing->last_count = count;
}

/* Returns whether the line ran. */
static bool print_margin(struct listing *listing, const struct line *line, struct text_writer *out)
{
    const struct function *function = graph_function(listing->graph, line->row);
    struct row_blocks blocks = listing->blocks[line->row];
    bool repeat = listing->options->all_lines;
    g_autoptr(GString) counts = g_string_new(NULL);
    struct margin margin = {counts, 0};
    if (function->kind == FUNCTION_SYMBOL || line->calls)
        add_count(listing, &margin, line->calls);
    else if (repeat && (blocks.count == 0 || blocks.first->address > function->address))
        add_count(listing, &margin, listing->last_count);
    for (uint32_t i = 0; i < blocks.count; i++)
        if (!repeat || counts->len == 0 || blocks.first[i].count != listing->last_count)
            add_count(listing, &margin, blocks.first[i].count);

    if (counts->len) {
        if (margin.total < listing->options->min_count)
            g_string_assign(counts, "#####");
        text_spaces(out, COUNTS_WIDTH - (int64_t)counts->len);
        g_string_append(counts, " -> ");
        text_bytes(out, counts->str, MIN(counts->len, MARGIN_WIDTH));
    } else {
        text_spaces(out, MARGIN_WIDTH);
    }
    bool shows_calls =
        counts->len && (function->kind == FUNCTION_SYMBOL || !listing->graph->tables.block_count);
    return margin.total > 0 || (shows_calls && listing->function_ran[line->row]);
}

static int compare_by_calls(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    return COMPARE(b->calls, a->calls);
}

static void print_statistics(const struct listing *listing, uint64_t executed,
                             struct text_writer *out)
{
    GArray *lines = listing->lines;
    unsigned table_length = listing->options->table_length;
    if (table_length)
        text_printf(out, "\n\nTop %u Lines:\n\n     Line      Count\n\n", table_length);
    g_array_sort(lines, compare_by_calls);
    uint64_t total = 0;
    for (guint i = 0; i < lines->len; i++) {
        const struct line *line = &g_array_index(lines, struct line, i);
        if (i < table_length && line->calls)
            text_printf(out, "%9" PRIu32 " %10" PRIu64 "\n", line->number, line->calls);
        total = gmon_saturating_add(total, line->calls);
    }
    text_printf(out, "\nExecution Summary:\n\n%9u   Executable lines in this file\n", lines->len);
    text_printf(out, "%9" PRIu64 "   Lines executed\n", executed);
    text_printf(out, "%9.2f   Percent of the file executed\n",
                100.0 * (double)executed / lines->len);
    text_printf(out, "\n%9" PRIu64 "   Total number of line executions\n", total);
    text_printf(out, "%9.2f   Average executions per line\n", (double)total / lines->len);
}

static bool print_listing(FILE *stream, void *context, GError **error)
{
    (void)error;
    struct listing *listing = context;
    g_autoptr(TextWriter) out = text_writer_new(stream);
    const struct line *next = &g_array_index(listing->lines, struct line, 0);
    const struct line *end = next + listing->lines->len;
    const char **starts = listing->source->starts;
    uint64_t executed = 0;
    for (uint32_t i = 0; i < listing->source->line_count; i++) {
        if (next < end && next->number == i + 1)
            executed += print_margin(listing, next++, out);
        else
            text_spaces(out, MARGIN_WIDTH);
        text_bytes(out, starts[i], (size_t)(starts[i + 1] - starts[i]));
    }
    print_statistics(listing, executed, out);
    return true;
}

/* Writes BASENAME-ann, or for a second file of that name BASENAME-2-ann. */
static bool save_listing(struct listing *listing, const char *path, GHashTable *uses,
                         GError **error)
{
    const char *base = base_name(path);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(uses, base)) + 1;
    g_hash_table_insert(uses, (char *)base, GUINT_TO_POINTER(number));
    g_autofree char *name =
        number == 1 ? g_strdup_printf("%s-ann", base) : g_strdup_printf("%s-%u-ann", base, number);
    if (number > 1)
        gmon_notice(listing->options->notices, "the listing of %s is in %s", path, name);
    return gmon_output_save(name, GMON_OUTPUT_REPORT, print_listing, listing, error);
}

static bool write_files(const struct graph *graph, const struct report_options *options,
                        bool unused_too, FILE *out, GError **error)
{
    g_autofree struct row_blocks *blocks = row_blocks_new(graph);
    g_autoptr(GPtrArray) files = files_of_rows(graph, blocks);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree bool *function_ran = find_functions_that_ran(graph);
    struct listing listing = {
        .graph = graph, .options = options, .blocks = blocks, .function_ran = function_ran};
    const char *separator = options->follows_output ? "\f\n" : "";
    bool any = false;
    for (guint i = 0; i < files->len; i++) {
        struct file *file = files->pdata[i];
        if (!file->ran && !unused_too)
            continue;
        any = true;
        g_autoptr(SourceFile) source =
            source_file_open(graph_row_module(graph, g_array_index(file->rows, uint32_t, 0)),
                             file->path, options->source_directories);
        if (!source) {
            source_file_notice_missing(options->notices, file->path);
            continue;
        }
        g_autoptr(GArray) lines = lines_of_file(graph, file);
        listing.source = source;
        listing.lines = lines;
        if (options->separate_files) {
            if (!save_listing(&listing, file->path, uses, error))
                return false;
            continue;
        }
        fprintf(out, "%s*** File %s:\n", separator, file->path);
        print_listing(out, &listing, NULL);
        separator = "\n\f\n";
    }
    if (!any)
        gmon_notice(options->notices,
                    "there is no source to annotate: that needs counted calls and debug "
                    "information (-g); for time without calls, use --line-times");
    return true;
}

bool report_write_annotated_source(const struct graph *graph, const struct report_options *options,
                                   FILE *out, GError **error)
{
    if (options->line_times)
        return report_write_line_times(graph, options, out, error);
    /* Functions that never ran are marked too, so they need rows. */
    struct graph_options every_symbol = *graph->options;
    every_symbol.selection.unused = true;
    g_autoptr(Graph) whole = graph_rebuild(graph, &every_symbol, error);
    return whole && write_files(whole, options, graph->options->selection.unused, out, error);
}
