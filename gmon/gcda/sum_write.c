/* Writes a sum as its inputs were laid out. */
#include "gmon/gcda/sites.h"
#include "gmon/gcda/sum.h"
#include "gmon/gcda/summary.h"

/* Returns whether all the counters came out as zero. */
static bool write_counters(const struct gcda_sum *sum, const struct gcda_group *group,
                           struct gcda_writer *writer)
{
    bool is_count = gcda_rule_of(group->kind) == GCDA_RULE_ADD;
    bool all_zero = true;
    for (uint32_t i = 0; i < group->count; i++) {
        gmon_wide value = g_array_index(sum->counters, gmon_wide, group->first + i);
        int64_t counter = is_count ? gcda_scale(writer, value) : (int64_t)value;
        gcda_write_counter(writer, counter);
        all_zero &= counter == 0;
    }
    return all_zero;
}

static void write_group(const struct gcda_sum *sum, const struct gcda_group *group,
                        struct gcda_writer *writer)
{
    uint32_t tag = GCDA_TAG_COUNTERS(group->kind);
    size_t start = writer->size;
    bool as_zeros = group->first == GCDA_ALL_ZERO;
    if (!as_zeros) {
        gcda_begin_record(writer, tag);
        if (gcda_rule_of(group->kind) == GCDA_RULE_SITES)
            gcda_sites_write(sum->sites, group->first, group->count, writer);
        else
            as_zeros = write_counters(sum, group, writer) && sum->omits_zeros;
        gcda_end_record(writer);
    }
    if (as_zeros) {
        writer->size = start;
        gcda_write_zeros(writer, tag, group->count);
    }
}

static void write_function(const struct gcda_sum *sum, const struct gcda_function *function,
                           struct gcda_writer *writer)
{
    gcda_begin_record(writer, GCDA_TAG_FUNCTION);
    if (function->identity_size)
        gcda_write_bytes(writer, sum->identities->data + function->identity,
                         function->identity_size);
    gcda_end_record(writer);
    for (uint32_t i = 0; i < function->group_count; i++)
        write_group(sum, GCDA_GROUP(sum, function->first_group + i), writer);
}

GBytes *gcda_sum_write(const struct gcda_sum *sum, struct gmon_scaler *scaler)
{
    struct gcda_writer writer;
    gcda_writer_start(&writer, &sum->header, scaler);
    if (!sum->summaries_last)
        gcda_summaries_write(sum->summaries, &writer);
    for (guint i = 0; i < sum->functions->len; i++)
        write_function(sum, GCDA_FUNCTION(sum, i), &writer);
    if (sum->summaries_last)
        gcda_summaries_write(sum->summaries, &writer);
    return gcda_writer_finish(&writer, sum->end_size);
}
