/* The formats that other programs read, and the outputs of a comparison. They all show the call
 * graph's figures: graph_self and graph_children of the rows that are shown. */
#ifndef ANALYZER_REPORT_EXPORT_EXPORTS_H
#define ANALYZER_REPORT_EXPORT_EXPORTS_H

#include "analyzer/graph/views/comparison.h"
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
    return resolved_module_name(graph->profile, graph->profile->named_module);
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

/* Formats with whole numbers count time in `per_second` parts of a second. They count any other
 * metric in samples. */
static inline struct weigher whole_unit_weigher(const struct metric *metric, double per_second)
{
    return (struct weigher){.scale = metric->is_time ? per_second / metric->rate : 1};
}

/* Returns a new string that names such a whole unit. `time_unit` is its name for time. */
static inline char *whole_unit_name(const struct metric *metric, const char *time_unit)
{
    if (metric->is_time || metric->rate == 1)
        return g_strdup(metric->is_time ? time_unit : metric->unit);
    return g_strdup_printf("1/%u %s", metric->rate, metric->unit);
}

#endif
