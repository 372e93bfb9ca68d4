#include "gmon/gcda/overlap.h"

/* No runtime writes a negative arc counter; one that another tool let wrap counts as 0. */
static double counter_at(const struct gcda_group *arcs, uint32_t index)
{
    return arcs && index < arcs->count ? (double)MAX((int64_t)arcs->counters[index].low, 0) : 0;
}

static bool same_functions(const struct gcda_function *a, const struct gcda_function *b)
{
    for (; a && b; a = a->next, b = b->next)
        if (a->identity && b->identity && !gcda_function_is(a, b->identity, b->identity_size))
            return false;
    return !a && !b;
}

static void add_function(struct gmon_overlap *overlap, const struct gcda_sum *sum,
                         const struct gcda_function *a, const struct gcda_function *b)
{
    const struct gcda_group *first = a ? gcda_function_arcs(a) : NULL;
    const struct gcda_group *second = b ? gcda_function_arcs(b) : NULL;
    if (!first && !second)
        return;
    gmon_overlap_begin_function(overlap, gcda_function_ident(sum, first ? a : b), NULL);
    uint32_t count = MAX(first ? first->count : 0, second ? second->count : 0);
    for (uint32_t i = 0; i < count; i++)
        gmon_overlap_add(overlap, (double[]){counter_at(first, i), counter_at(second, i)});
}

/* One of the lists may be empty. `sum` gives the byte order of both. */
static void add_functions(struct gmon_overlap *overlap, const struct gcda_sum *sum,
                          const struct gcda_function *a, const struct gcda_function *b)
{
    for (; a || b; a = a ? a->next : NULL, b = b ? b->next : NULL)
        add_function(overlap, sum, a, b);
}

struct gmon_overlap *gcda_overlap(const struct gcda_tree *first, const struct gcda_tree *second,
                                  double hot_threshold, GError **error)
{
    g_autoptr(GPtrArray) first_paths = gcda_tree_paths(first);
    g_autoptr(GPtrArray) second_paths = gcda_tree_paths(second);
    double totals[2] = {gmon_wide_to_double(gcda_tree_arc_totals(first).sum),
                        gmon_wide_to_double(gcda_tree_arc_totals(second).sum)};
    g_autoptr(GmonOverlap) overlap = gmon_overlap_new(totals, hot_threshold);
    for (guint i = 0; i < first_paths->len; i++) {
        const char *path = first_paths->pdata[i];
        const struct gcda_sum *a = g_hash_table_lookup(first->sums, path);
        const struct gcda_sum *b = g_hash_table_lookup(second->sums, path);
        if (b && !same_functions(a->functions, b->functions)) {
            gmon_fail(error, GMON_ERROR_INPUT, "%s: has other functions than %s: " GCDA_MISMATCH,
                      b->first_path, a->first_path);
            return NULL;
        }
        gmon_overlap_begin_file(overlap, *path ? path : a->first_path, true, b);
        add_functions(overlap, a, a->functions, b ? b->functions : NULL);
    }
    for (guint i = 0; i < second_paths->len; i++) {
        const char *path = second_paths->pdata[i];
        if (g_hash_table_contains(first->sums, path))
            continue;
        const struct gcda_sum *b = g_hash_table_lookup(second->sums, path);
        gmon_overlap_begin_file(overlap, path, false, true);
        add_functions(overlap, b, NULL, b->functions);
    }
    gmon_overlap_finish(overlap);
    return g_steal_pointer(&overlap);
}
