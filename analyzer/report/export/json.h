/* The JSON documents of docs/exports.md and docs/diff.md, which the HTML page embeds too. */
#ifndef ANALYZER_REPORT_EXPORT_JSON_H
#define ANALYZER_REPORT_EXPORT_JSON_H

#include "analyzer/graph/views/comparison.h"
#include "analyzer/report/encoding/json_writer.h"

/* A source line that a function starts on, or that a path runs or calls from. */
struct used_line {
    uint32_t file, line;
    uint32_t row; /* one that has code there */
};

struct used_sources {
    GPtrArray *files; /* const char *, in the order of the document's "files" */
    GArray *lines;    /* struct used_line, in no order and with repeats */
};

/* Each writes the members of a document, into an object that is open. */
/* `sources` may be NULL; otherwise its arrays are appended to. */
void json_write_profile(struct json_writer *json, const struct graph *graph,
                        struct used_sources *sources);
void json_write_comparison(struct json_writer *json, const struct comparison *comparison);

/* Ends a function's row with the fields that most rows lack: the short form of its name, for the
 * page, and its mark. */
void json_close_function(struct json_writer *json, const char *name, bool may_be_incomplete);

#endif
