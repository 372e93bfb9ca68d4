#include "analyzer/report/terminal/table.h"

enum { ROOMY_WIDTH = 100 };

struct cell {
    char *text;
    enum style style;
};

struct column {
    char *heading;
    enum column_kind kind;
    unsigned importance;
    unsigned widest_cell;
    bool is_left_out;
    GArray *cells; /* struct cell */
};

struct table {
    const struct screen *screen;
    GPtrArray *columns;
};

static void clear_cell(void *cell)
{
    g_free(((struct cell *)cell)->text);
}

static void free_column(void *pointer)
{
    struct column *column = pointer;
    g_array_unref(column->cells);
    g_free(column->heading);
    g_free(column);
}

struct table *table_new(const struct screen *screen)
{
    struct table table = {screen, g_ptr_array_new_with_free_func(free_column)};
    return g_memdup2(&table, sizeof table);
}

void table_free(struct table *table)
{
    g_ptr_array_unref(table->columns);
    g_free(table);
}

struct column *table_add_column(struct table *table, const char *heading, enum column_kind kind,
                                unsigned importance)
{
    struct column *column = g_new(struct column, 1);
    *column = (struct column){.heading = g_strdup(heading),
                              .kind = kind,
                              .importance = importance,
                              .cells = g_array_new(false, false, sizeof(struct cell))};
    g_array_set_clear_func(column->cells, clear_cell);
    g_ptr_array_add(table->columns, column);
    return column;
}

void column_add(struct column *column, enum style style, char *text)
{
    struct cell cell = {text ? text : g_strdup(""), style};
    column->widest_cell = MAX(column->widest_cell, screen_columns(cell.text));
    g_array_append_val(column->cells, cell);
}

void column_set_heading(struct column *column, const char *heading)
{
    g_free(column->heading);
    column->heading = g_strdup(heading);
}

bool column_is_shown(const struct column *column)
{
    return column->widest_cell > 0 && !column->is_left_out;
}

static unsigned width_of(const struct column *column)
{
    return MAX(column->widest_cell, screen_columns(column->heading));
}

static unsigned gap_before(const struct table *table, enum column_kind kind)
{
    bool is_roomy = table->screen->width >= ROOMY_WIDTH;
    return kind == COLUMN_TEXT || (kind == COLUMN_FIGURES && is_roomy) ? 2 : 1;
}

unsigned table_make_room(struct table *table, unsigned least)
{
    for (;;) {
        struct column *weakest = NULL;
        unsigned used = 0;
        for (guint i = 0; i < table->columns->len; i++) {
            struct column *column = table->columns->pdata[i];
            if (!column_is_shown(column))
                continue;
            used += (used ? gap_before(table, column->kind) : 0) + width_of(column);
            if (column->importance < (weakest ? weakest->importance : COLUMN_ESSENTIAL))
                weakest = column;
        }
        used += used ? gap_before(table, COLUMN_TEXT) : 0;
        unsigned room = table->screen->width - MIN(used, table->screen->width);
        if (room >= least || !weakest)
            return room;
        weakest->is_left_out = true;
    }
}

/* Row 0 is the headings. Spaces are written only once text follows them. */
static void print_row(const struct table *table, guint row, GString *out)
{
    unsigned spaces = 0;
    bool is_first = true;
    for (guint i = 0; i < table->columns->len; i++) {
        const struct column *column = table->columns->pdata[i];
        if (!column_is_shown(column))
            continue;
        struct cell cell = row == 0 ? (struct cell){column->heading, STYLE_BOLD}
                                    : g_array_index(column->cells, struct cell, row - 1);
        unsigned padding = width_of(column) - screen_columns(cell.text);
        spaces += is_first ? 0 : gap_before(table, column->kind);
        spaces += column->kind == COLUMN_FIGURES ? padding : 0;
        for (; *cell.text && spaces > 0; spaces--)
            g_string_append_c(out, ' ');
        screen_append(out, table->screen, cell.style, cell.text);
        spaces += column->kind == COLUMN_FIGURES ? 0 : padding;
        is_first = false;
    }
    g_string_append_c(out, '\n');
}

void table_print(const struct table *table, GString *out)
{
    guint count = ((const struct column *)table->columns->pdata[0])->cells->len;
    for (guint row = 0; count > 0 && row <= count; row++)
        print_row(table, row, out);
}
