/* Writes a sum as its inputs were laid out. */
#include "gmon/gcda/sites.h"
#include "gmon/gcda/sum.h"
#include "gmon/gcda/summary.h"

/* Returns whether all the counters came out as zero. */
static bool write_counters(const struct gcda_group *group, struct gcda_writer *writer)
{
    bool is_count = gcda_rule_of(group->kind) == GCDA_RULE_ADD;
    bool big_endian = writer->header.big_endian;
    uint8_t *bytes = gcda_extend(writer, (size_t)group->count * GCDA_COUNTER);
    int64_t bits = 0;
    for (size_t i = 0; i < group->count; i++) {
        gmon_wide sum = group->counters[i];
        int64_t counter = is_count ? gcda_scale(writer, sum) : (int64_t)sum.low;
        gcda_store_counter(bytes + i * GCDA_COUNTER, counter, big_endian);
        bits |= counter;
    }
    return bits == 0;
}

static void write_group(const struct gcda_sum *sum, const struct gcda_group *group,
                        struct gcda_writer *writer)
{
    size_t start = writer->size;
    bool as_zeros = false;
    gcda_begin_record(writer, GCDA_TAG_COUNTERS(group->kind));
    if (gcda_rule_of(group->kind) == GCDA_RULE_SITES)
        gcda_sites_write(sum->sites, group->first_site, group->count, writer);
    else
        as_zeros = !group->counters || (write_counters(group, writer) && sum->omits_zeros);
    gcda_end_record(writer);
    if (as_zeros) {
        writer->size = start;
        gcda_write_zeros(writer, GCDA_TAG_COUNTERS(group->kind), group->count);
    }
}

static void write_function(const struct gcda_sum *sum, const struct gcda_function *function,
                           struct gcda_writer *writer)
{
    gcda_begin_record(writer, GCDA_TAG_FUNCTION);
    if (function->identity)
        memcpy(gcda_extend(writer, function->identity_size), function->identity,
               function->identity_size);
    gcda_end_record(writer);
    for (const struct gcda_group *group = function->groups; group; group = group->next)
        write_group(sum, group, writer);
}

uint8_t *gcda_sum_write(const struct gcda_sum *sum, struct gmon_scaler *scaler, size_t *size)
{
    struct gcda_writer writer;
    gcda_writer_start(&writer, &sum->header, scaler);
    if (!sum->summaries_last)
        gcda_summaries_write(sum->summaries, &writer);
    for (const struct gcda_function *function = sum->functions; function; function = function->next)
        write_function(sum, function, &writer);
    if (sum->summaries_last)
        gcda_summaries_write(sum->summaries, &writer);
    memset(gcda_extend(&writer, sum->end_size), 0, sum->end_size);
    *size = writer.size;
    return writer.data;
}
