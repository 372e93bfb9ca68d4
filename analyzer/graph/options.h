/* What the user asks of the graph. All zero gives the defaults. */
#ifndef ANALYZER_GRAPH_OPTIONS_H
#define ANALYZER_GRAPH_OPTIONS_H

#include <glib.h>
#include <stdbool.h>

/* Symspecs as typed, in arrays of strings. Either may be NULL. */
struct symspec_lists {
    GPtrArray *include, *exclude;
};

enum graph_filter {
    FILTER_FLAT,
    FILTER_GRAPH,
    FILTER_TIME,
    FILTER_ARCS, /* each is FROM/TO */
    FILTER_COUNTS,
    FILTER_ANNOTATE,
    FILTER_KINDS,
};

static inline bool symspecs_given(const struct symspec_lists *lists)
{
    return (lists->include && lists->include->len) || (lists->exclude && lists->exclude->len);
}

enum graph_grouping { GROUP_NONE, GROUP_BY_THREAD, GROUP_BY_PROCESS, GROUP_BY_MODULE };

struct graph_options {
    struct symspec_lists filters[FILTER_KINDS];
    bool by_line;      /* -l */
    bool static_calls; /* -c */
    bool unused;       /* -z: symbols that the profile never touched get rows too */
    bool clones_apart; /* --clones */
    bool inlines;      /* --inlines */
    bool raw_names;    /* --no-demangle, -T */
    const char *demangle_style;
    /* --thread, --process, --module: names or numbers as typed. NULL selects all. */
    GPtrArray *threads, *processes, *modules;
    enum graph_grouping grouping; /* --by */
};

#endif
