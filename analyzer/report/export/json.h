/* What the JSON documents of docs/exports.md and docs/diff.md share with the page's data. */
#ifndef ANALYZER_REPORT_EXPORT_JSON_H
#define ANALYZER_REPORT_EXPORT_JSON_H

#include "analyzer/graph/views/comparison.h"
#include "analyzer/report/encoding/json_writer.h"

/* Writes the members of the document, into an object that is open. */
void json_write_comparison(struct json_writer *json, const struct comparison *comparison);

/* The "kind" of the function that a label of paths stands for, such as "inlined". */
const char *json_label_kind(const struct graph *graph, uint32_t label);

/* Ends a function's row with the mark that most rows lack. */
void json_close_function(struct json_writer *json, bool may_be_incomplete);

#endif
