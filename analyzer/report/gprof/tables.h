/* gprof's three tables, and how they name a row. Other programs parse this layout. */
#ifndef ANALYZER_REPORT_GPROF_TABLES_H
#define ANALYZER_REPORT_GPROF_TABLES_H

#include "analyzer/report/encoding/text_writer.h"
#include "analyzer/report/gprof/numbering.h"
#include "analyzer/report/report.h"

struct printer {
    const struct graph *graph;
    const struct report_options *options;
    const struct numbering *numbering;
    struct text_writer *out;
};

void print_flat_profile(const struct printer *printer);
void print_call_graph(const struct printer *printer);
void print_index(const struct printer *printer);

void explain_flat_profile(const struct printer *printer);
void explain_call_graph(const struct printer *printer);

/* Prints the readable name, and the source position under -l or --inline-file-names. */
void print_name(const struct printer *printer, uint32_t row);
/* Prints the base name, or under -L the whole path. */
void print_path(const struct printer *printer, const char *path);
/* Prints "[index]", or "(index)" if not `square`. */
void print_tag(const struct printer *printer, uint32_t index, bool square);
int tag_length(uint32_t index);
/* Prints the mark that follows the row's name if its count may be incomplete. */
void print_mark(const struct printer *printer, uint32_t row);
/* Prints the name, the cycle and the tag, which is round for a hidden row or an uncounted call. The
 * name gets its mark if `is_callee`, which means that the line counts calls of this row. */
void print_reference(const struct printer *printer, uint32_t row, bool counted, bool is_callee);
/* Prints a space, and then the samples as seconds with two decimals. */
void print_seconds(const struct printer *printer, double samples, int width);
/* Says how fine the samples are. Leaves its line open if `total` is 0. */
void print_granularity(const struct printer *printer, double total, const char *unit);

/* The table of timed regions, for a profile that has some. */
void print_worst_cases(const struct printer *printer);
void explain_worst_cases(const struct printer *printer);

#endif
