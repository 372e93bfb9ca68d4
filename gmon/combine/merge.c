#include "gmon/combine/merge.h"

#include "gmon/blocks/block_types.h"
#include "gmon/blocks/merger.h"
#include "gmon/combine/compatible.h"
#include "gmon/model/order.h"

#include <inttypes.h>

struct gmon_merge {
    struct gmon_merger merger;
};

struct gmon_merge *gmon_merge_new(struct gmon_merge_options options)
{
    struct gmon_merge *merge = g_new(struct gmon_merge, 1);
    struct gmon_merger *merger = &merge->merger;
    gmon_merger_init(merger, MAX(options.denominator, 1));
    merger->any_program = options.any_program;
    merger->sorted = options.sorted;
    merger->catalog.processes_apart = options.processes_apart;
    merger->catalog.threads_apart = options.threads_apart;
    return merge;
}

static void notice_inexact_counts(const struct gmon_merger *merger, GPtrArray *notices)
{
    if (merger->calls.vanished)
        gmon_notice(notices, "%" PRIu64 " call or block counts were rounded to 0",
                    merger->calls.vanished);
    uint64_t saturated = merger->calls.saturated + merger->others.saturated;
    if (saturated)
        gmon_notice(notices, "%" PRIu64 " of the sums saturated: counts stop at 2^64 - 1",
                    saturated);
}

struct gmon_profile *gmon_merge_finish(struct gmon_merge *merge, GPtrArray *notices)
{
    struct gmon_merger merger = merge->merger;
    g_free(merge);
    /* Rounding carries its error from one frame to the next, and the order of the frames depends on
     * that of the modules. Sorting those first makes the sum independent of the inputs' order. */
    if (merger.sorted && merger.others.factor.denominator > 1)
        gmon_sort_modules(merger.sum);
    for (const struct gmon_block_type *const *type = gmon_block_types; *type; type++)
        if ((*type)->finish_merging)
            (*type)->finish_merging(&merger);
    notice_inexact_counts(&merger, notices);
    gmon_merger_clear(&merger);
    if (merger.sorted)
        gmon_sort_profile(merger.sum);
    else
        gmon_names_sort(&merger.sum->names);
    return merger.sum;
}

/* Adds what the profile says about the file that it was read from. */
static void add_source(struct gmon_profile *sum, const struct gmon_profile *profile)
{
    if (!sum->source.format) {
        sum->source.format = profile->source.format;
        sum->source.version = profile->source.version;
    }
    sum->source.histogram_records += profile->source.histogram_records;
    sum->source.arc_records += profile->source.arc_records;
    sum->source.basic_block_records += profile->source.basic_block_records;
    if (sum->target.word_size == 0)
        sum->target = profile->target;
    sum->partial |= profile->partial;
}

bool gmon_merge_add(struct gmon_merge *merge, const struct gmon_profile *profile, uint64_t weight,
                    const char *path, GError **error)
{
    struct gmon_merger *merger = &merge->merger;
    if (!gmon_check_same_unit(merger->sum, profile, path, error) ||
        (!merger->any_program && !gmon_check_same_build(merger->sum, profile, path, error)))
        return false;
    g_autofree uint32_t *modules = g_new(uint32_t, profile->modules->len);
    g_autofree uint32_t *threads = g_new(uint32_t, profile->threads->len);
    g_autofree bool *has_addresses = g_new0(bool, profile->modules->len);
    for (const struct gmon_block_type *const *type = gmon_block_types; *type; type++)
        if ((*type)->merge)
            (*type)->merge(merger, &(struct gmon_addend){profile, weight, *type, modules, threads,
                                                         has_addresses});
    add_source(merger->sum, profile);
    return true;
}
