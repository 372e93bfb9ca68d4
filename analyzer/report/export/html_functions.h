/* The page's one list of functions. Each metric has a graph of its own, with other rows, and a
 * function that is in several graphs is listed once. */
#ifndef ANALYZER_REPORT_EXPORT_HTML_FUNCTIONS_H
#define ANALYZER_REPORT_EXPORT_HTML_FUNCTIONS_H

#include "analyzer/graph/views/paths.h"
#include "gmon/base/row_index.h"

struct page_function {
    const char *name;
    const char *kind; /* as in the JSON export, but "wait" for the mark of a wait */
    uint32_t module;  /* GMON_NONE if it is in none */
    uint64_t address;
    struct source_position position;
    /* The first graph that has it, and its row there. A cycle or a gap has the row GMON_NONE. */
    const struct graph *graph;
    uint32_t row;
};

struct page_functions {
    GArray *list; /* struct page_function */
    struct row_index index;
};

struct page_functions *page_functions_new(void);
void page_functions_free(struct page_functions *functions);
typedef struct page_functions PageFunctions; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PageFunctions, page_functions_free)

/* Lists the functions of `labels`, which it borrows with their graph. Returns a new array that
 * gives, for each label, its place in the list or GMON_NONE. */
uint32_t *page_functions_add(struct page_functions *functions, const struct graph *graph,
                             const struct path_labels *labels);

#endif
