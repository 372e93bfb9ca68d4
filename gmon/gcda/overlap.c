#include "gmon/gcda/overlap.h"

/* No runtime writes a negative arc counter; one that another tool let wrap counts as 0. */
static double counter_at(const gmon_wide *arcs, uint32_t count, uint32_t index)
{
    return index < count && arcs[index] > 0 ? (double)(int64_t)arcs[index] : 0;
}

static double total_of(const struct gcda_tree *tree, const GPtrArray *paths)
{
    double total = 0;
    for (guint file = 0; file < paths->len; file++) {
        const struct gcda_sum *sum = g_hash_table_lookup(tree->sums, paths->pdata[file]);
        for (guint i = 0; i < sum->functions->len; i++) {
            uint32_t count;
            const gmon_wide *arcs = gcda_function_arcs(sum, GCDA_FUNCTION(sum, i), &count);
            for (uint32_t arc = 0; arc < count; arc++)
                total += counter_at(arcs, count, arc);
        }
    }
    return total;
}

static bool same_functions(const struct gcda_sum *a, const struct gcda_sum *b)
{
    if (a->functions->len != b->functions->len)
        return false;
    for (guint i = 0; i < a->functions->len; i++) {
        const struct gcda_function *other = GCDA_FUNCTION(b, i);
        if (GCDA_FUNCTION(a, i)->identity_size && other->identity_size &&
            !gcda_function_is(a, GCDA_FUNCTION(a, i), b->identities->data + other->identity,
                              other->identity_size))
            return false;
    }
    return true;
}

static void add_function(struct gmon_overlap *overlap, const struct gcda_sum *const sums[2],
                         guint index)
{
    const gmon_wide *arcs[2] = {NULL, NULL};
    uint32_t counts[2] = {0, 0};
    for (int side = 0; side < 2; side++)
        if (sums[side])
            arcs[side] =
                gcda_function_arcs(sums[side], GCDA_FUNCTION(sums[side], index), &counts[side]);
    if (!arcs[0] && !arcs[1])
        return;
    const struct gcda_sum *named = sums[arcs[0] ? 0 : 1];
    gmon_overlap_begin_function(overlap, gcda_function_ident(named, GCDA_FUNCTION(named, index)),
                                NULL);
    for (uint32_t i = 0; i < MAX(counts[0], counts[1]); i++)
        gmon_overlap_add(overlap, (double[]){counter_at(arcs[0], counts[0], i),
                                             counter_at(arcs[1], counts[1], i)});
}

/* One of the sums may be NULL. */
static void add_file(struct gmon_overlap *overlap, const char *path, const struct gcda_sum *first,
                     const struct gcda_sum *second)
{
    const struct gcda_sum *either = first ? first : second;
    gmon_overlap_begin_file(overlap, *path ? path : either->first_path, first, second);
    for (guint i = 0; i < either->functions->len; i++)
        add_function(overlap, (const struct gcda_sum *[]){first, second}, i);
}

struct gmon_overlap *gcda_overlap(const struct gcda_tree *first, const struct gcda_tree *second,
                                  double hot_threshold, GError **error)
{
    g_autoptr(GPtrArray) first_paths = gcda_tree_paths(first);
    g_autoptr(GPtrArray) second_paths = gcda_tree_paths(second);
    double totals[2] = {total_of(first, first_paths), total_of(second, second_paths)};
    g_autoptr(GmonOverlap) overlap = gmon_overlap_new(totals, hot_threshold);
    for (guint i = 0; i < first_paths->len; i++) {
        const char *path = first_paths->pdata[i];
        const struct gcda_sum *a = g_hash_table_lookup(first->sums, path);
        const struct gcda_sum *b = g_hash_table_lookup(second->sums, path);
        if (b && !same_functions(a, b)) {
            gmon_fail(error, GMON_ERROR_INPUT, "%s: has other functions than %s: " GCDA_MISMATCH,
                      b->first_path, a->first_path);
            return NULL;
        }
        add_file(overlap, path, a, b);
    }
    for (guint i = 0; i < second_paths->len; i++) {
        const char *path = second_paths->pdata[i];
        if (!g_hash_table_contains(first->sums, path))
            add_file(overlap, path, NULL, g_hash_table_lookup(second->sums, path));
    }
    return g_steal_pointer(&overlap);
}
