/* `arcprof top --by=thread` and `--by=process`: each hot function across the workers. */
#include "analyzer/graph/select/scope.h"
#include "analyzer/graph/views/balance.h"
#include "analyzer/report/terminal/row_names.h"
#include "analyzer/report/terminal/top_parts.h"

#include <math.h>

enum {
    FIXED_WIDTH = 42, /* of the columns that every layout has */
    TIME_WIDTH = 9,
    MOST_TIME_COLUMNS = 12,
    MOST_LEGEND_LINES = 4,
    WIDEST_LEGEND = 160,
};

#define WORKER(workers, i) (&g_array_index(workers, struct worker, i))

static bool has_column_for_each(const struct top *top, const GArray *workers)
{
    return workers->len <= MOST_TIME_COLUMNS &&
           FIXED_WIDTH + workers->len * TIME_WIDTH <= top->screen.width;
}

/* The whole comes first on the screen, and last in the balance. */
static const struct balance_row *row_at(const struct balance *balance, uint32_t place)
{
    return &balance->rows[place == 0 ? balance->row_count : place - 1];
}

static char *format_time(const struct top *top, double time)
{
    return format_amount(&top->screen, &top->graph->metric, time,
                         graph_hits(top->graph, time) < 100 ? 2 : 3);
}

static void add_column_for_each(const struct top *top, const struct balance *balance,
                                struct table *table)
{
    for (guint worker = 0; worker < balance->workers->len; worker++) {
        g_autofree char *heading = g_strdup_printf("#%u", WORKER(balance->workers, worker)->number);
        struct column *column = table_add_column(table, heading, COLUMN_FIGURES, COLUMN_ESSENTIAL);
        for (uint32_t i = 0; i <= balance->row_count; i++) {
            const struct balance_row *row = row_at(balance, i);
            if (row->times[worker] > 0)
                column_add(column,
                           row->is_uneven && row->busiest == worker ? STYLE_HOT : STYLE_PLAIN,
                           format_time(top, row->times[worker]));
            else
                column_add(column, STYLE_DIM, g_strdup("-"));
        }
    }
}

/* One character for each worker, as high as its time. Where several must share one, it shows the
 * busiest of them. */
static char *format_strip(const struct screen *screen, const struct balance_row *row, guint count)
{
    static const char *const blocks[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const digits[] = {".", "1", "2", "3", "4", "5", "6", "7", "8"};
    guint cells = MIN(count, screen->width < 100 ? 16U : 32U);
    GString *strip = g_string_new(NULL);
    for (size_t cell = 0; cell < cells; cell++) {
        double most = 0;
        for (size_t i = cell * count / cells; i < (cell + 1) * count / cells; i++)
            most = MAX(most, row->times[i]);
        size_t level = most > 0 ? (size_t)MAX(lround(8 * most / row->most), 1) : 0;
        g_string_append(strip, screen_symbol(screen, blocks[level], digits[level]));
    }
    return g_string_free(strip, false);
}

static void add_summary_columns(const struct top *top, const struct balance *balance,
                                struct table *table)
{
    struct column *strips = table_add_column(table, "each", COLUMN_TEXT, KEEP_CALLS);
    struct column *least = table_add_column(table, "min", COLUMN_FIGURES, KEEP_MINIMUM);
    struct column *mean = table_add_column(table, "mean", COLUMN_FIGURES, KEEP_PER_CALL);
    struct column *most = table_add_column(table, "max", COLUMN_FIGURES, KEEP_SECOND_SHARE);
    struct column *busiest = table_add_column(table, "in", COLUMN_FIGURES, KEEP_SECOND_SHARE);
    for (uint32_t i = 0; i <= balance->row_count; i++) {
        const struct balance_row *row = row_at(balance, i);
        column_add(strips, row->is_uneven ? STYLE_HOT : STYLE_PLAIN,
                   format_strip(&top->screen, row, balance->workers->len));
        column_add(least, STYLE_PLAIN, format_time(top, row->least));
        column_add(mean, STYLE_PLAIN, format_time(top, row->mean));
        column_add(most, STYLE_PLAIN, format_time(top, row->most));
        column_add(busiest, STYLE_PLAIN,
                   g_strdup_printf("#%u", WORKER(balance->workers, row->busiest)->number));
    }
}

static void add_imbalance(const struct balance *balance, struct table *table)
{
    struct column *column = table_add_column(table, "max/mean", COLUMN_FIGURES, COLUMN_ESSENTIAL);
    for (uint32_t i = 0; i <= balance->row_count; i++) {
        const struct balance_row *row = row_at(balance, i);
        column_add(column, row->is_uneven ? STYLE_HOT : STYLE_DIM,
                   row->compared > 1
                       ? g_strdup_printf("%s%.1f", row->is_uneven ? "" : "~", row->most / row->mean)
                       : NULL);
    }
}

/* Returns the lines that name the workers. Neighbours of one name share an entry. Where the
 * screen has a width, the last line overflows it, and is cut when it is printed. */
static GPtrArray *name_workers(const struct top *top, const GArray *workers)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    unsigned width = MIN(top->screen.width, WIDEST_LEGEND);
    guint most_lines = top->screen.width == SCREEN_UNLIMITED ? G_MAXUINT : MOST_LEGEND_LINES;
    for (guint first = 0, last = 0; first < workers->len; first = ++last) {
        const struct worker *worker = WORKER(workers, first);
        while (last + 1 < workers->len &&
               strcmp(WORKER(workers, last + 1)->name, worker->name) == 0)
            last++;
        g_autoptr(GString) entry = g_string_new(NULL);
        g_autofree char *name = screen_clean(worker->name);
        g_string_printf(entry, last > first ? "#%u-%u" : "#%u", worker->number,
                        WORKER(workers, last)->number);
        g_string_append_printf(entry, " %s%s", name, worker->size > 1 ? ", each" : "");
        char **line = lines->len ? (char **)&lines->pdata[lines->len - 1] : NULL;
        if (line && (lines->len == most_lines ||
                     screen_columns(*line) + 3 + screen_columns(entry->str) <= width)) {
            g_autofree char *before = *line;
            *line = g_strconcat(before, "   ", entry->str, NULL);
            if (screen_columns(*line) > top->screen.width)
                break;
        } else {
            g_ptr_array_add(lines, g_strdup(entry->str));
        }
    }
    return lines;
}

static void fill_table(const struct top *top, const GArray *rows, struct table *table)
{
    const struct graph *graph = top->graph;
    const uint32_t *indexes = (const void *)rows->data;
    g_autoptr(Balance) balance = balance_new(graph, top->workers, indexes, rows->len);
    struct column *self = table_add_column(table, "self", COLUMN_FIGURES, COLUMN_ESSENTIAL);
    column_add(self, STYLE_PLAIN, NULL);
    for (guint i = 0; i < rows->len; i++) {
        double share = top_share(top, graph->rows[indexes[i]].graph_self);
        column_add(self, style_of_share(share), format_share(share));
    }
    if (has_column_for_each(top, balance->workers))
        add_column_for_each(top, balance, table);
    else
        add_summary_columns(top, balance, table);
    add_imbalance(balance, table);

    g_auto(GStrv) functions = row_names_new(graph, NULL, indexes, rows->len);
    g_auto(GStrv) names = g_new0(char *, (size_t)rows->len + 2);
    for (guint i = 0; i <= rows->len; i++)
        names[i] = g_strdup(i == 0 ? "<all>" : functions[i - 1]);
    top_add_names(top, table, "function", names);
}

bool top_write_balance(const struct top *top, GString *out, GError **error)
{
    const struct graph *graph = top->graph;
    if (graph->profile->thread_count == 0)
        return fail_without_threads(graph->profile, "by", error);
    g_autoptr(GArray) workers = balance_workers(graph, top->workers);
    g_autoptr(GPtrArray) legend = name_workers(top, workers);
    g_autoptr(GArray) rows = hot_rows_new(graph, HOT_BY_SELF);
    guint count = MIN(rows->len, top_row_limit(top, legend->len + 2));
    while (count > 0 && graph->rows[g_array_index(rows, uint32_t, count - 1)].graph_self <= 0)
        count--;
    top_print_title(top, out, "self time in each %s",
                    top->workers == GROUP_BY_THREAD ? "thread" : "process");
    if (count == 0 || workers->len == 0)
        return true;
    g_autoptr(Table) table = table_new(&top->screen);
    fill_table(top, g_array_set_size(rows, count), table);
    table_print(table, out);
    for (guint i = 0; i < legend->len; i++)
        top_print_legend(top, out, legend->pdata[i]);
    if (workers->len > 1)
        top_print_legend(top, out, "~ marks an imbalance within sampling error");
    return true;
}
