/* The formats that other programs read, and the outputs of a comparison. They all show the call
 * graph's figures: graph_self and graph_children of the rows that are shown. */
#ifndef ANALYZER_REPORT_EXPORT_EXPORTS_H
#define ANALYZER_REPORT_EXPORT_EXPORTS_H

#include "analyzer/graph/comparison.h"
#include "analyzer/report/encoding/text_writer.h"
#include "analyzer/report/report.h"

report_writer report_write_html, report_write_json, report_write_pprof, report_write_callgrind,
    report_write_speedscope, report_write_folded, report_write_dot;

typedef void comparison_writer(const struct comparison *comparison, struct text_writer *out);
comparison_writer comparison_write_text, comparison_write_json, comparison_write_html,
    comparison_write_folded;

#define ESTIMATED_LABEL "estimated from call counts"

static inline const char *export_program_name(const struct graph *graph)
{
    return program_module_name(graph->program, GMON_EXECUTABLE);
}

/* Turns times into the whole numbers that a format needs. Each is rounded so that the sum so far
 * is right, or a million light paths would add up to nothing. */
struct weigher {
    double scale, owed;
};

#define MICRO 1e6
#define NANO 1e9

static inline uint64_t weigh(struct weigher *weigher, double time)
{
    if (!(time > 0))
        return 0;
    double exact = MIN(time * weigher->scale + weigher->owed, 0x1p62);
    uint64_t whole = (uint64_t)MAX(exact + 0.5, 0);
    weigher->owed = exact - (double)whole;
    return whole;
}

#endif
