/* gprof's include and exclude lists, matched against the functions. A filter passes what its
 * include list names or, if it has none, all that its exclude list does not name. */
#ifndef ANALYZER_GRAPH_FILTER_FILTERS_H
#define ANALYZER_GRAPH_FILTER_FILTERS_H

#include "analyzer/resolve/profile.h"

enum graph_filter {
    FILTER_FLAT,
    FILTER_GRAPH,
    FILTER_TIME,
    FILTER_ARCS, /* each symspec is FROM/TO */
    FILTER_COUNTS,
    FILTER_ANNOTATE,
    FILTER_CALLERS, /* the functions whose callers `top` shows */
    FILTER_KINDS,
};

/* Symspecs as typed, in arrays of strings. Either may be NULL. */
struct symspec_lists {
    GPtrArray *include, *exclude;
};

static inline bool symspecs_given(const struct symspec_lists *lists)
{
    return (lists->include && lists->include->len) || (lists->exclude && lists->exclude->len);
}

bool any_symspecs_given(const struct symspec_lists lists[FILTER_KINDS]);

struct filters {
    /* By function. Bit n of each is for the filter n. */
    uint8_t *included, *excluded, *passes;
    GArray *arc_rules;
    bool has_arc_includes;
    GPtrArray *unmatched; /* char *: the including symspecs that name nothing */
};

/* An excluding symspec that names nothing gets a notice, and is ignored. So is an including one if
 * `ignores_unmatched` is set, as in gprof; otherwise it includes nothing. */
struct filters filters_match(const struct resolved_profile *profile,
                             const struct profile_tables *tables,
                             const struct symspec_lists lists[FILTER_KINDS], bool ignores_unmatched,
                             GPtrArray *notices);
void filters_clear(struct filters *filters);

/* True if `symspec`, which is of the filter `filter`, names anything in `tables`. */
bool filter_names_anything(const struct resolved_profile *profile,
                           const struct profile_tables *tables, enum graph_filter filter,
                           const char *symspec);

static inline bool filter_includes(const struct filters *filters, enum graph_filter filter,
                                   uint32_t function)
{
    return filters->included[function] >> filter & 1;
}

static inline bool filter_excludes(const struct filters *filters, enum graph_filter filter,
                                   uint32_t function)
{
    return filters->excluded[function] >> filter & 1;
}

static inline bool filter_passes(const struct filters *filters, enum graph_filter filter,
                                 uint32_t function)
{
    return filters->passes[function] >> filter & 1;
}

bool filter_passes_arc(const struct filters *filters, uint32_t caller, uint32_t callee);

#endif
