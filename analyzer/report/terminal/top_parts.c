#include "analyzer/report/terminal/top_parts.h"

#include "analyzer/base/base_name.h"
#include "analyzer/report/source_file.h"
#include "analyzer/report/terminal/row_names.h"

enum {
    FEWEST_ROWS = 3,
    WIDE_SCREEN = 100,
    LEAST_NAME_WIDTH = 22, /* Narrower names are not worth another column. */
    LEAST_SOURCE_WIDTH = 16,
    FEW_HITS = 10, /* A time from fewer samples is good for one digit. */
};

uint32_t top_row_limit(const struct top *top, unsigned other_lines)
{
    unsigned taken = 2 + other_lines;
    return top->most_rows ? top->most_rows : MAX(top->screen.height, taken + FEWEST_ROWS) - taken;
}

static void print_fitted(const struct top *top, GString *out, enum style style, const char *text)
{
    g_autofree char *line = screen_cut(&top->screen, text, top->screen.width, top->screen.width);
    screen_append(out, &top->screen, style, line);
    g_string_append_c(out, '\n');
}

void top_print_title(const struct top *top, GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *contents = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    const struct graph *graph = top->graph;
    const struct metric *metric = &graph->metric;
    g_autofree char *amount = format_amount(&top->screen, metric, graph->graph_total, 3);
    g_autoptr(GString) title =
        g_string_new(resolved_module_name(graph->profile, graph->profile->named_module));
    if (graph->graph_total <= 0)
        g_string_append(title, ": no samples");
    else if (metric->is_time)
        g_string_append_printf(title, ": %s of %s", amount,
                               !metric->has_waits     ? "CPU time"
                               : metric->has_cpu_time ? "wall time"
                                                      : "waiting");
    else
        g_string_append_printf(title, ": %s %s", amount, metric->unit);
    g_string_append_printf(title, "%s%s%s%s", top->span ? " " : "", top->span ? top->span : "",
                           *contents ? "; " : "", contents);
    g_autofree char *clean = screen_clean(title->str);
    print_fitted(top, out, STYLE_PLAIN, clean);
}

void top_print_legend(const struct top *top, GString *out, const char *text)
{
    print_fitted(top, out, STYLE_DIM, text);
}

double top_share(const struct top *top, double time)
{
    return top->graph->graph_total > 0 ? time / top->graph->graph_total : 0;
}

struct share_columns top_add_share_columns(struct table *table, const char *heading, double longest)
{
    struct column *figures = table_add_column(table, heading, COLUMN_FIGURES, COLUMN_ESSENTIAL);
    return (struct share_columns){figures, table_add_column(table, "", COLUMN_BARS, KEEP_BAR),
                                  longest};
}

void top_add_share(const struct top *top, struct share_columns columns, double time)
{
    enum style style = style_of_share(top_share(top, time));
    unsigned width = top->screen.width < WIDE_SCREEN ? 6 : 10;
    column_add(columns.figures, style, format_share(top_share(top, time)));
    column_add(columns.bars, style,
               time > 0 ? screen_bar(&top->screen, time / columns.longest, width) : NULL);
}

struct call_columns top_add_call_columns(struct table *table)
{
    struct column *counts = table_add_column(table, "calls", COLUMN_FIGURES, KEEP_CALLS);
    return (struct call_columns){
        counts, table_add_column(table, "per call", COLUMN_FIGURES, KEEP_PER_CALL), false};
}

static char *format_per_call(const struct top *top, uint64_t calls, double total)
{
    bool is_rough = graph_hits(top->graph, total) < FEW_HITS;
    g_autofree char *time =
        format_amount(&top->screen, &top->graph->metric, total / (double)calls, is_rough ? 1 : 2);
    return g_strconcat(is_rough ? "~" : "", time, NULL);
}

void top_add_calls(const struct top *top, struct call_columns *columns, uint32_t row,
                   uint64_t calls, double total)
{
    bool is_incomplete = calls > 0 && graph_function(top->graph, row)->may_be_incomplete;
    g_autofree char *count = format_count(calls);
    columns->has_incomplete |= is_incomplete;
    column_add(columns->counts, STYLE_PLAIN,
               calls > 0 ? g_strconcat(is_incomplete ? ">" : "", count, NULL) : NULL);
    column_add(columns->per_call, STYLE_PLAIN,
               calls > 0 && total > 0 && !is_incomplete ? format_per_call(top, calls, total)
                                                        : NULL);
}

void top_explain_calls(const struct top *top, const struct call_columns *columns, GString *out)
{
    if (columns->has_incomplete && column_is_shown(columns->counts))
        top_print_legend(top, out, "> marks a count that may lack some calls");
}

void top_add_names(const struct top *top, struct table *table, const char *heading, char **names)
{
    struct column *column = table_add_column(table, heading, COLUMN_TEXT, COLUMN_ESSENTIAL);
    unsigned least = CLAMP(row_names_widest(names), screen_columns(heading), LEAST_NAME_WIDTH);
    row_names_cut(names, &top->screen, table_make_room(table, least));
    for (; *names; names++)
        column_add(column, STYLE_PLAIN, g_strdup(*names));
}

/* In Rust, many a module's file is mod.rs, and only its folder has the module's name. */
static const char *telling_name(const char *path)
{
    const char *name = base_name(path);
    if (name == path || strcmp(name, "mod.rs") != 0)
        return name;
    for (name--; name > path && name[-1] != '/'; name--)
        ;
    return name;
}

char *top_format_place(const struct top *top, struct source_position position, unsigned width)
{
    if (!position.file)
        return NULL;
    g_autofree char *line = position.line ? g_strdup_printf(":%u", position.line) : g_strdup("");
    unsigned room = width - MIN(screen_columns(line), width);
    g_autofree char *file = screen_clean(telling_name(position.file));
    g_autofree char *cut = screen_cut(&top->screen, file, room, room);
    return g_strconcat(cut, line, NULL);
}

static char *format_source(const struct top *top, const struct source_file *source, uint32_t number,
                           unsigned width)
{
    g_autofree char *text = source_file_trimmed_line(source, number);
    g_autofree char *clean = screen_clean(text);
    return screen_cut(&top->screen, clean, width, width);
}

void top_add_source(const struct top *top, struct table *table, const uint32_t *rows,
                    const struct source_position *lines, uint32_t count)
{
    unsigned room = table_make_room(table, 0);
    if (room < LEAST_SOURCE_WIDTH || top->screen.width == SCREEN_UNLIMITED)
        return;
    struct column *column = table_add_column(table, "", COLUMN_TEXT, 0);
    g_autoptr(GHashTable) sources = source_cache_new();
    for (uint32_t i = 0; i < count; i++) {
        const struct module *module = graph_row_module(top->graph, rows[i]);
        const struct source_file *source =
            lines[i].file ? source_cache_open(sources, module, lines[i].file, NULL) : NULL;
        column_add(column, STYLE_PLAIN,
                   source ? format_source(top, source, lines[i].line, room) : NULL);
    }
}
