/* gprof's way of naming code: "name", "file.c", "file.c:name", "file.c:12", "12", or "" for all. */
#ifndef ANALYZER_GRAPH_SYMSPEC_H
#define ANALYZER_GRAPH_SYMSPEC_H

#include "analyzer/graph/graph.h"

/* One flag for each row of the graph, for the caller to free; NULL if `text` names no row.
 * If no raw name fits, readable ones are tried, with or without their parameter lists. */
bool *symspec_match(const struct graph *graph, const char *text);

#endif
