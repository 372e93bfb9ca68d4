/* What the screens of `arcprof top` have in common. */
#ifndef ANALYZER_REPORT_TERMINAL_TOP_PARTS_H
#define ANALYZER_REPORT_TERMINAL_TOP_PARTS_H

#include "analyzer/report/terminal/table.h"
#include "analyzer/report/terminal/top.h"

/* The importance of the columns that a narrow screen may leave out. */
enum { KEEP_MINIMUM = 1, KEEP_PER_CALL, KEEP_BAR, KEEP_CALL_SITE, KEEP_CALLS, KEEP_SECOND_SHARE };

/* The rows that fit beside the title, the headings and `other_lines`. */
uint32_t top_row_limit(const struct top *top, unsigned other_lines);

/* Prints the program, its time and what the screen shows of it. */
void top_print_title(const struct top *top, GString *out, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Prints one line that explains a mark. `text` must be clean. */
void top_print_legend(const struct top *top, GString *out, const char *text);

/* The part of the run that a time is. */
double top_share(const struct top *top, double time);

/* Two columns: shares of the run, and bars on which `longest` has the full length. */
struct share_columns {
    struct column *figures, *bars;
    double longest;
};

struct share_columns top_add_share_columns(struct table *table, const char *heading,
                                           double longest);
void top_add_share(const struct top *top, struct share_columns columns, double time);

/* Two columns: counts of calls, and the total time of one. */
struct call_columns {
    struct column *counts, *per_call;
    bool has_incomplete;
};

struct call_columns top_add_call_columns(struct table *table);
/* `row` is the function that was called. */
void top_add_calls(const struct top *top, struct call_columns *columns, uint32_t row,
                   uint64_t calls, double total);
/* Prints a legend if a count on the screen is marked. */
void top_explain_calls(const struct top *top, const struct call_columns *columns, GString *out);

/* Adds a column of names in the room that the others leave, and cuts `names` to fit. */
void top_add_names(const struct top *top, struct table *table, const char *heading, char **names);

/* Returns a new string of a file's name, with its line unless that is 0, as in "file.c:12". The
 * name is cut to make it fit `width`. Returns NULL if the position has no file. */
char *top_format_place(const struct top *top, struct source_position position, unsigned width);
/* Adds a column with the text of each line, if there is room left. `rows` tell their modules. */
void top_add_source(const struct top *top, struct table *table, const uint32_t *rows,
                    const struct source_position *lines, uint32_t count);

#endif
