/* The first screen of `arcprof top`: the heaviest functions. */
#include "analyzer/graph/views/line_costs.h"
#include "analyzer/report/terminal/row_names.h"
#include "analyzer/report/terminal/top_parts.h"

#define NAME_HEADING "function"
#define PLACE_HEADING "hottest line"

enum { GAP = 2, LEAST_PLACE_WIDTH = sizeof PLACE_HEADING - 1, LEAST_SHARED_WIDTH = 36 };

static bool is_inlined(const struct graph *graph, uint32_t row)
{
    return graph_function(graph, row)->kind == FUNCTION_INLINED;
}

/* The bars are of the time that the rows are sorted by. */
static double barred_time(const struct top *top, const GArray *rows, guint index)
{
    const struct graph_row *row = &top->graph->rows[g_array_index(rows, uint32_t, index)];
    return top->order == HOT_BY_TOTAL ? graph_row_total(row) : row->graph_self;
}

static void add_shares(const struct top *top, struct table *table, const GArray *rows)
{
    bool by_total = top->order == HOT_BY_TOTAL;
    double longest = 0;
    for (guint i = 0; i < rows->len; i++)
        longest = MAX(longest, barred_time(top, rows, i));
    struct share_columns first = top_add_share_columns(table, by_total ? "total" : "self", longest);
    struct column *second =
        table_add_column(table, by_total ? "self" : "total", COLUMN_FIGURES, KEEP_SECOND_SHARE);
    for (guint i = 0; i < rows->len; i++) {
        const struct graph_row *row = &top->graph->rows[g_array_index(rows, uint32_t, i)];
        top_add_share(top, first, barred_time(top, rows, i));
        column_add(second, STYLE_PLAIN,
                   format_share(top_share(top, by_total ? row->graph_self : graph_row_total(row))));
    }
}

/* An inlined function has no calls, so its place in the column says what it is. */
static struct call_columns add_calls(const struct top *top, struct table *table, const GArray *rows)
{
    struct call_columns columns = top_add_call_columns(table);
    for (guint i = 0; i < rows->len; i++) {
        uint32_t index = g_array_index(rows, uint32_t, i);
        const struct graph_row *row = &top->graph->rows[index];
        if (is_inlined(top->graph, index)) {
            column_add(columns.counts, STYLE_PLAIN, NULL);
            column_add(columns.per_call, STYLE_DIM, g_strdup("inlined"));
        } else {
            top_add_calls(top, &columns, index, graph_row_all_calls(row), graph_row_total(row));
        }
    }
    if (!column_is_shown(columns.counts))
        column_set_heading(columns.per_call, "");
    return columns;
}

/* A function without lines shows its module, unless that is the program itself. */
static char *format_place(const struct top *top, uint32_t row, struct source_position line,
                          unsigned width)
{
    const struct function *function = graph_function(top->graph, row);
    if (!line.file && function->symbol != GMON_NONE &&
        function->module != top->graph->profile->named_module)
        line = (struct source_position){graph_row_module(top->graph, row)->name, 0};
    return top_format_place(top, line, width);
}

/* Appends `left`, and the spaces that will put `right` at the far edge. */
static void add_spread(GString *text, const char *left, const char *right, unsigned width)
{
    g_string_append_printf(text, "%s%*s", left,
                           *right ? (int)(width - screen_columns(left) - screen_columns(right)) : 0,
                           "");
}

/* Where names and places do not fit side by side, they share a column, one at each edge. Then only
 * the rows in which both are long need cutting. */
static void add_shared_column(const struct top *top, struct table *table, const uint32_t *rows,
                              const struct source_position *lines, char **names, unsigned width)
{
    g_autoptr(GString) heading = g_string_new(NULL);
    add_spread(heading, NAME_HEADING, PLACE_HEADING, width);
    struct column *column = table_add_column(table, g_string_append(heading, PLACE_HEADING)->str,
                                             COLUMN_TEXT, COLUMN_ESSENTIAL);
    row_names_cut(names, &top->screen, width - GAP - LEAST_PLACE_WIDTH);
    for (size_t i = 0; names[i]; i++) {
        g_autofree char *place =
            format_place(top, rows[i], lines[i], width - GAP - screen_columns(names[i]));
        GString *cell = g_string_new(NULL);
        add_spread(cell, names[i], place ? place : "", width);
        screen_append(cell, &top->screen, STYLE_DIM, place ? place : "");
        column_add(column, STYLE_PLAIN, g_string_free(cell, false));
    }
}

static void add_names_and_places(const struct top *top, struct table *table, const GArray *rows)
{
    const uint32_t *indexes = (const void *)rows->data;
    g_autofree struct source_position *lines = graph_hottest_lines(top->graph, indexes, rows->len);
    g_auto(GStrv) names = row_names_new(top->graph, NULL, indexes, rows->len);
    unsigned widest_place = 0, room = table_make_room(table, 0);
    for (guint i = 0; i < rows->len; i++) {
        g_autofree char *place = format_place(top, indexes[i], lines[i], SCREEN_UNLIMITED);
        widest_place = MAX(widest_place, place ? MAX(screen_columns(place), LEAST_PLACE_WIDTH) : 0);
    }
    bool all_fit = MAX(row_names_widest(names), strlen(NAME_HEADING)) + GAP + widest_place <= room;
    if (widest_place > 0 && !all_fit && room >= LEAST_SHARED_WIDTH) {
        add_shared_column(top, table, indexes, lines, names, room);
        return;
    }
    bool is_module = top->graph->options->grouping == GROUP_BY_MODULE;
    top_add_names(top, table, is_module ? "module" : NAME_HEADING, names);
    if (widest_place == 0 || !all_fit)
        return;
    struct column *places = table_add_column(table, PLACE_HEADING, COLUMN_TEXT, COLUMN_ESSENTIAL);
    for (guint i = 0; i < rows->len; i++)
        column_add(places, STYLE_DIM, format_place(top, indexes[i], lines[i], widest_place));
    top_add_source(top, table, indexes, lines, rows->len);
}

static void print_title(const struct top *top, const GArray *rows, guint all_count, GString *out)
{
    const struct graph *graph = top->graph;
    const char *noun = graph->options->grouping == GROUP_BY_MODULE ? "modules"
                       : graph->profile->options.by_line           ? "lines"
                                                                   : "functions";
    double self = 0;
    for (guint i = 0; i < rows->len; i++)
        self += graph->rows[g_array_index(rows, uint32_t, i)].graph_self;
    g_autoptr(GString) contents = g_string_new(NULL);
    if (rows->len < all_count && self > 0 && top->order == HOT_BY_SELF)
        g_string_printf(contents, "%.0f%% in these %u of %u %s", 100 * top_share(top, self),
                        rows->len, all_count, noun);
    else if (rows->len < all_count)
        g_string_printf(contents, "%u of %u %s", rows->len, all_count, noun);
    if (!graph->measured && graph->graph_total > 0 && graph->arc_count > 0)
        g_string_append_printf(contents, "%stotals estimated", contents->len ? "; " : "");
    top_print_title(top, out, "%s", contents->str);
}

bool top_write_functions(const struct top *top, GString *out, GError **error)
{
    (void)error;
    const struct graph *graph = top->graph;
    g_autoptr(GArray) rows = hot_rows_new(graph, top->order);
    guint all_count = rows->len;
    g_array_set_size(rows, MIN(all_count, top_row_limit(top, graph->tables.call_count > 0)));

    g_autoptr(Table) table = table_new(&top->screen);
    add_shares(top, table, rows);
    struct call_columns calls = add_calls(top, table, rows);
    add_names_and_places(top, table, rows);
    print_title(top, rows, all_count, out);
    table_print(table, out);
    top_explain_calls(top, &calls, out);
    return true;
}
