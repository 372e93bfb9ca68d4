/* The names of the rows on one screen: short, safe to print, and all different. */
#ifndef ANALYZER_REPORT_TERMINAL_ROW_NAMES_H
#define ANALYZER_REPORT_TERMINAL_ROW_NAMES_H

#include "analyzer/graph/views/paths.h"
#include "analyzer/report/terminal/screen.h"

/* Returns a name for each of `count` different labels, for g_strfreev(). Functions that share a
 * name get "(inlined)", their file or module, or else a number. `others` names the labels that are
 * not rows, and may be NULL if there are none. */
char **row_names_new(const struct graph *graph, const struct path_labels *others,
                     const uint32_t *labels, size_t count);

/* Replaces each name that is wider than `width` with one whose middle is cut out, in a place that
 * keeps it apart from the others. */
void row_names_cut(char **names, const struct screen *screen, unsigned width);

unsigned row_names_widest(char **names);

#endif
