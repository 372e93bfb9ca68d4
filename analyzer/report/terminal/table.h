/* A table that fits a screen. One column of names gives way to the others, down to a least width;
 * beyond that, the least important columns are left out. So is a column whose cells are all empty.
 *
 * Fill the other columns, call table_make_room(), fill the names to that width, and print. */
#ifndef ANALYZER_REPORT_TERMINAL_TABLE_H
#define ANALYZER_REPORT_TERMINAL_TABLE_H

#include "analyzer/report/terminal/screen.h"

enum column_kind {
    COLUMN_FIGURES, /* aligned right */
    COLUMN_BARS,    /* aligned left, close to the column before */
    COLUMN_TEXT,    /* aligned left */
};

enum { COLUMN_ESSENTIAL = 100 }; /* an importance at which a column is never left out */

struct table;
struct column;

struct table *table_new(const struct screen *screen);
void table_free(struct table *table);
typedef struct table Table; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* The table owns the column. */
struct column *table_add_column(struct table *table, const char *heading, enum column_kind kind,
                                unsigned importance);
/* Adds a cell below the others, and takes over `text`. NULL leaves it empty. */
void column_add(struct column *column, enum style style, char *text);
void column_set_heading(struct column *column, const char *heading);
bool column_is_shown(const struct column *column);

/* Returns the width for a column of text that is still empty, after leaving out as many others as
 * it takes to make that `least`. */
unsigned table_make_room(struct table *table, unsigned least);

void table_print(const struct table *table, GString *out);

#endif
