/* The data of the page that shows a profile. page/data.js describes its fields. Unlike the JSON
 * export it is private, and laid out to be small and quick to load. */
#ifndef ANALYZER_REPORT_EXPORT_HTML_DATA_H
#define ANALYZER_REPORT_EXPORT_HTML_DATA_H

#include "analyzer/report/encoding/json_writer.h"
#include "analyzer/report/report.h"

/* Writes members into an object that is open. `graphs` holds one graph for each metric, all of one
 * profile and selection. Their times must not overlap, since the page adds them up. */
void html_write_profile(struct json_writer *json, const struct graph *const *graphs, size_t count,
                        const struct report_options *options);

/* Writes the member "labels": the short form of each of the `names`, or null if it has none. */
void html_write_labels(struct json_writer *json, const GPtrArray *names);

#endif
