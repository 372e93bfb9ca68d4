/* The include and exclude lists. A filter passes what its include list names, or, if that names
 * nothing, all that its exclude list does not name. */
#include "analyzer/graph/builder.h"
#include "analyzer/graph/symspec.h"

struct arc_rule {
    bool *callers, *callees; /* by row */
    bool include;
};

static bool *match_or_warn(const struct builder *builder, const char *text)
{
    bool *named = symspec_match(builder->graph, text);
    if (!named)
        gmon_notice(builder->notices, "'%s' matches no function, so it is ignored", text);
    return named;
}

static bool add_to_list(const struct builder *builder, uint8_t *lists, enum graph_filter filter,
                        const char *text)
{
    g_autofree bool *named = match_or_warn(builder, text);
    for (uint32_t row = 0; named && row < builder->rows->len; row++)
        lists[row] |= (uint8_t)(named[row] << filter);
    return named != NULL;
}

static bool add_arc_rule(const struct builder *builder, bool include, const char *text)
{
    const char *slash = strchr(text, '/');
    if (!slash) {
        gmon_notice(builder->notices,
                    "-k needs FROM/TO, so '%s' is ignored; '%s/' is the calls that it makes, and "
                    "'/%s' those to it",
                    text, text, text);
        return false;
    }
    g_autofree char *from = g_strndup(text, (size_t)(slash - text));
    g_autofree bool *callers = match_or_warn(builder, from);
    g_autofree bool *callees = match_or_warn(builder, slash + 1);
    if (!callers || !callees)
        return false;
    struct arc_rule rule = {g_steal_pointer(&callers), g_steal_pointer(&callees), include};
    g_array_append_val(builder->arc_rules, rule);
    return true;
}

static void read_list(struct builder *builder, enum graph_filter filter, bool include)
{
    const struct symspec_lists *lists = &builder->options->filters[filter];
    const GPtrArray *list = include ? lists->include : lists->exclude;
    for (guint i = 0; list && i < list->len; i++) {
        bool matched = filter == FILTER_ARCS
                           ? add_arc_rule(builder, include, list->pdata[i])
                           : add_to_list(builder, include ? builder->included : builder->excluded,
                                         filter, list->pdata[i]);
        if (matched && include)
            builder->has_includes |= (uint8_t)(1 << filter);
    }
}

/* gprof hides the C library's profiling code, time and all. */
static bool is_hidden_by_default(const char *name)
{
    static const char *const hidden[] = {
        "mcount", "_mcount", "__mcount", "__mcount_internal", "_gprof_mcount", "__mcleanup", NULL};
    return (*name == '_' || *name == 'm') && g_strv_contains(hidden, name);
}

void apply_filters(struct builder *builder)
{
    builder->included = g_new0(uint8_t, builder->rows->len);
    builder->excluded = g_new0(uint8_t, builder->rows->len);
    builder->arc_rules = g_array_new(false, false, sizeof(struct arc_rule));
    for (enum graph_filter filter = 0; filter < FILTER_KINDS; filter++) {
        read_list(builder, filter, true);
        read_list(builder, filter, false);
    }
    for (uint32_t i = 0; i < builder->rows->len; i++) {
        struct graph_row *row = ROW(builder, i);
        if (!builder->profile->run.recorded && is_hidden_by_default(row->raw_name))
            builder->excluded[i] |= 1 << FILTER_FLAT | 1 << FILTER_GRAPH | 1 << FILTER_TIME;
        row->passes =
            (uint8_t)(builder->included[i] | ~(builder->has_includes | builder->excluded[i]));
    }
}

bool arc_passes(const struct builder *builder, uint32_t caller, uint32_t callee)
{
    bool passes = !(builder->has_includes >> FILTER_ARCS & 1);
    /* Rules of the include list come first. */
    for (guint i = 0; i < builder->arc_rules->len; i++) {
        const struct arc_rule *rule = &g_array_index(builder->arc_rules, struct arc_rule, i);
        if (rule->callers[caller] && rule->callees[callee])
            return rule->include;
    }
    return passes;
}

void clear_filters(struct builder *builder)
{
    for (guint i = 0; builder->arc_rules && i < builder->arc_rules->len; i++) {
        g_free(g_array_index(builder->arc_rules, struct arc_rule, i).callers);
        g_free(g_array_index(builder->arc_rules, struct arc_rule, i).callees);
    }
    g_clear_pointer(&builder->arc_rules, g_array_unref);
    g_free(builder->included);
    g_free(builder->excluded);
}
