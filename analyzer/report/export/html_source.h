/* The source text that the page holds: the lines that have time, and a few around each. */
#ifndef ANALYZER_REPORT_EXPORT_HTML_SOURCE_H
#define ANALYZER_REPORT_EXPORT_HTML_SOURCE_H

#include "analyzer/report/export/file_table.h"
#include "analyzer/report/report.h"

/* A source line that a function starts on, or that a path runs or calls from. */
struct used_line {
    uint32_t file, line;
    const struct module *module; /* one that has code there */
};

/* Writes the document's member "source". `used` holds struct used_line, in any order and with
 * repeats. */
void html_write_source(struct json_writer *json, const struct file_table *files, const GArray *used,
                       const struct report_options *options);

#endif
