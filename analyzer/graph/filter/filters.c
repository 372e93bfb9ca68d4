#include "analyzer/graph/filter/filters.h"

#include "analyzer/graph/filter/symspec.h"

#include <string.h>

struct arc_rule {
    bool *callers, *callees; /* by function */
    bool includes;
};

struct matcher {
    const struct resolved_profile *profile;
    const struct profile_tables *tables;
    bool ignores_unmatched;
    GPtrArray *notices;
    struct filters *filters;
};

bool any_symspecs_given(const struct symspec_lists lists[FILTER_KINDS])
{
    for (enum graph_filter filter = 0; filter < FILTER_KINDS; filter++)
        if (symspecs_given(&lists[filter]))
            return true;
    return false;
}

static bool names_anything(const struct resolved_profile *profile,
                           const struct profile_tables *tables, const char *symspec)
{
    g_autofree bool *named = symspec_match(profile, tables, symspec);
    return named != NULL;
}

bool filter_names_anything(const struct resolved_profile *profile,
                           const struct profile_tables *tables, enum graph_filter filter,
                           const char *symspec)
{
    const char *slash = filter == FILTER_ARCS ? strchr(symspec, '/') : NULL;
    g_autofree char *from = slash ? g_strndup(symspec, (size_t)(slash - symspec)) : NULL;
    return (!from || names_anything(profile, tables, from)) &&
           names_anything(profile, tables, slash ? slash + 1 : symspec);
}

/* Returns a new array of what `symspec` names, or NULL if it is to be ignored. */
static bool *match(const struct matcher *matcher, const char *symspec, bool includes)
{
    bool *named = symspec_match(matcher->profile, matcher->tables, symspec);
    if (named)
        return named;
    if (!includes || matcher->ignores_unmatched) {
        gmon_notice(matcher->notices, "'%s' matches no function, so it is ignored", symspec);
        return NULL;
    }
    g_ptr_array_add(matcher->filters->unmatched, g_strdup(symspec));
    return g_new0(bool, (size_t)matcher->tables->function_count + 1);
}

static bool add_to_list(const struct matcher *matcher, enum graph_filter filter, bool includes,
                        const char *symspec)
{
    uint8_t *list = includes ? matcher->filters->included : matcher->filters->excluded;
    g_autofree bool *named = match(matcher, symspec, includes);
    for (uint32_t i = 0; named && i < matcher->tables->function_count; i++)
        list[i] |= (uint8_t)(named[i] << filter);
    return named != NULL;
}

static bool add_arc_rule(const struct matcher *matcher, bool includes, const char *symspec)
{
    const char *slash = strchr(symspec, '/');
    if (!slash) {
        gmon_notice(matcher->notices,
                    "-k needs FROM/TO, so '%s' is ignored; '%s/' is the calls that it makes, and "
                    "'/%s' those to it",
                    symspec, symspec, symspec);
        return false;
    }
    g_autofree char *from = g_strndup(symspec, (size_t)(slash - symspec));
    g_autofree bool *callers = match(matcher, from, includes);
    g_autofree bool *callees = match(matcher, slash + 1, includes);
    if (!callers || !callees)
        return false;
    struct arc_rule rule = {g_steal_pointer(&callers), g_steal_pointer(&callees), includes};
    g_array_append_val(matcher->filters->arc_rules, rule);
    return true;
}

/* Returns true if any symspec of the list is in force. */
static bool add_list(const struct matcher *matcher, enum graph_filter filter, bool includes,
                     const GPtrArray *list)
{
    bool in_force = false;
    for (guint i = 0; list && i < list->len; i++)
        in_force |= filter == FILTER_ARCS ? add_arc_rule(matcher, includes, list->pdata[i])
                                          : add_to_list(matcher, filter, includes, list->pdata[i]);
    return in_force;
}

struct filters filters_match(const struct resolved_profile *profile,
                             const struct profile_tables *tables,
                             const struct symspec_lists lists[FILTER_KINDS], bool ignores_unmatched,
                             GPtrArray *notices)
{
    uint32_t count = tables->function_count;
    struct filters filters = {.included = g_new0(uint8_t, count),
                              .excluded = g_new0(uint8_t, count),
                              .passes = g_new(uint8_t, count),
                              .arc_rules = g_array_new(false, false, sizeof(struct arc_rule)),
                              .unmatched = g_ptr_array_new_with_free_func(g_free)};
    struct matcher matcher = {profile, tables, ignores_unmatched, notices, &filters};
    unsigned has_includes = 0;
    for (enum graph_filter filter = 0; filter < FILTER_KINDS; filter++) {
        has_includes |= (unsigned)add_list(&matcher, filter, true, lists[filter].include) << filter;
        add_list(&matcher, filter, false, lists[filter].exclude);
    }
    filters.has_arc_includes = has_includes >> FILTER_ARCS & 1;
    for (uint32_t i = 0; i < count; i++) {
        if (tables->functions[i].is_hidden_by_gprof)
            filters.excluded[i] |= 1 << FILTER_FLAT | 1 << FILTER_GRAPH | 1 << FILTER_TIME;
        filters.passes[i] = (uint8_t)(filters.included[i] | ~(has_includes | filters.excluded[i]));
    }
    return filters;
}

bool filter_passes_arc(const struct filters *filters, uint32_t caller, uint32_t callee)
{
    /* The rules of the include list come first. */
    for (guint i = 0; i < filters->arc_rules->len; i++) {
        const struct arc_rule *rule = &g_array_index(filters->arc_rules, struct arc_rule, i);
        if (rule->callers[caller] && rule->callees[callee])
            return rule->includes;
    }
    return !filters->has_arc_includes;
}

void filters_clear(struct filters *filters)
{
    for (guint i = 0; i < filters->arc_rules->len; i++) {
        g_free(g_array_index(filters->arc_rules, struct arc_rule, i).callers);
        g_free(g_array_index(filters->arc_rules, struct arc_rule, i).callees);
    }
    g_array_unref(filters->arc_rules);
    g_ptr_array_unref(filters->unmatched);
    g_free(filters->included);
    g_free(filters->excluded);
    g_free(filters->passes);
}
