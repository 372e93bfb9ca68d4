#include "gmon/gcda/sum.h"

#include "gmon/gcda/sites.h"
#include "gmon/gcda/summary.h"

#include <inttypes.h>

/* One file on its way into a sum. Files of one object list its functions in the same order. */
struct addition {
    struct gcda_sum *sum;
    struct gcda_reader reader;
    uint64_t weight;
    bool is_first, in_stream, has_summary;
    uint32_t functions_read;
    struct gcda_function *function; /* whose counters come next; NULL after a placeholder */
    bool is_new_function;
    uint32_t groups_read;
};

struct gcda_sum *gcda_sum_new(void)
{
    struct gcda_sum *sum = g_new0(struct gcda_sum, 1);
    sum->functions = g_array_new(false, true, sizeof(struct gcda_function));
    sum->identities = g_byte_array_new();
    sum->groups = g_array_new(false, false, sizeof(struct gcda_group));
    sum->counters = g_array_new(false, true, sizeof(gmon_wide));
    sum->sites = gcda_sites_new();
    sum->summaries = gcda_summaries_new();
    return sum;
}

void gcda_sum_free(struct gcda_sum *sum)
{
    g_free(sum->first_path);
    g_array_unref(sum->functions);
    g_byte_array_unref(sum->identities);
    g_array_unref(sum->groups);
    g_array_unref(sum->counters);
    gcda_sites_free(sum->sites);
    g_array_unref(sum->summaries);
    g_free(sum);
}

uint32_t gcda_function_ident(const struct gcda_sum *sum, const struct gcda_function *function)
{
    return gcda_load_word(sum->identities->data + function->identity, sum->header.big_endian);
}

bool gcda_function_is(const struct gcda_sum *sum, const struct gcda_function *function,
                      const uint8_t *identity, size_t size)
{
    return size == function->identity_size &&
           memcmp(identity, sum->identities->data + function->identity, size) == 0;
}

const gmon_wide *gcda_function_arcs(const struct gcda_sum *sum,
                                    const struct gcda_function *function, uint32_t *count)
{
    const struct gcda_group *group =
        function->group_count ? GCDA_GROUP(sum, function->first_group) : NULL;
    bool stored = group && group->kind == GCDA_ARCS && group->first != GCDA_ALL_ZERO;
    *count = stored ? group->count : 0;
    return stored ? &g_array_index(sum->counters, gmon_wide, group->first) : NULL;
}

static bool damaged(const struct addition *addition, const struct gcda_record *record,
                    const char *fault, GError **error)
{
    return gmon_cursor_fail(addition->reader.cursor, record->offset, GMON_ERROR_INPUT, error,
                            "%s; the file is damaged", fault);
}

static bool mismatch(const struct addition *addition, const struct gcda_record *record,
                     const char *what, GError **error)
{
    return gmon_cursor_fail(addition->reader.cursor, record->offset, GMON_ERROR_INPUT, error,
                            "%s than in %s: " GCDA_MISMATCH,
                            what, addition->sum->first_path);
}

static bool function_mismatch(const struct addition *addition, const struct gcda_record *record,
                              const char *what, GError **error)
{
    g_autofree char *text = g_strdup_printf(
        "function %" PRIu32 " has %s", gcda_function_ident(addition->sum, addition->function), what);
    return mismatch(addition, record, text, error);
}

static bool finish_function(const struct addition *addition, const struct gcda_record *record,
                            GError **error)
{
    return !addition->function || addition->groups_read == addition->function->group_count ||
           function_mismatch(addition, record, "fewer kinds of counters", error);
}

static bool start_function(struct addition *addition, const struct gcda_record *record,
                           GError **error)
{
    struct gcda_sum *sum = addition->sum;
    if (!finish_function(addition, record, error))
        return false;
    if (addition->is_first)
        g_array_set_size(sum->functions, addition->functions_read + 1);
    else if (addition->functions_read == sum->functions->len)
        return mismatch(addition, record, "more functions", error);
    struct gcda_function *function = GCDA_FUNCTION(sum, addition->functions_read++);
    addition->function = record->size ? function : NULL;
    addition->groups_read = 0;
    addition->is_new_function = function->identity_size == 0;
    if (record->size == 0)
        return true;
    if (addition->is_new_function) {
        *function = (struct gcda_function){.identity = sum->identities->len,
                                           .identity_size = (uint32_t)record->size,
                                           .first_group = sum->groups->len};
        g_byte_array_append(sum->identities, record->payload, function->identity_size);
        return true;
    }
    return gcda_function_is(sum, function, record->payload, record->size) ||
           function_mismatch(addition, record, "another ident or checksum", error);
}

/* The group that a record of `count` counters or sites adds to, or NULL. */
static struct gcda_group *next_group(struct addition *addition, const struct gcda_record *record,
                                     uint32_t count, GError **error)
{
    struct gcda_sum *sum = addition->sum;
    struct gcda_function *function = addition->function;
    uint32_t index = function->first_group + addition->groups_read++;
    if (addition->is_new_function) {
        if (function->group_count && GCDA_GROUP(sum, index - 1)->kind >= record->kind) {
            damaged(addition, record, "counters are out of order", error);
            return NULL;
        }
        struct gcda_group group = {.kind = record->kind, .count = count, .first = GCDA_ALL_ZERO};
        g_array_append_val(sum->groups, group);
        function->group_count++;
    } else if (addition->groups_read > function->group_count ||
               GCDA_GROUP(sum, index)->kind != record->kind ||
               GCDA_GROUP(sum, index)->count != count) {
        function_mismatch(addition, record, "other counters", error);
        return NULL;
    }
    return GCDA_GROUP(sum, index);
}

static void combine_counters(gmon_wide *sums, const struct gcda_record *record, bool big_endian,
                             uint64_t weight)
{
    enum gcda_rule rule = gcda_rule_of(record->kind);
    for (size_t i = 0; i < record->size / GCDA_COUNTER; i++) {
        gmon_wide value = gcda_load_counter(record->payload + i * GCDA_COUNTER, big_endian);
        if (rule == GCDA_RULE_ADD)
            sums[i] = gmon_wide_add(sums[i], value * (int64_t)weight);
        else if (rule == GCDA_RULE_OR)
            sums[i] |= value;
        else if (value && (!sums[i] || value < sums[i]))
            sums[i] = value;
    }
}

static bool add_counters(struct addition *addition, const struct gcda_record *record,
                         GError **error)
{
    struct gcda_sum *sum = addition->sum;
    if (!addition->function)
        return damaged(addition, record, "counters belong to no function", error);
    bool has_sites = gcda_rule_of(record->kind) == GCDA_RULE_SITES;
    uint32_t count = (uint32_t)(record->size / GCDA_COUNTER);
    if (has_sites && !gcda_count_sites(&addition->reader, record, &count, error))
        return false;
    struct gcda_group *group = next_group(addition, record, count, error);
    if (!group)
        return false;
    sum->omits_zeros |= !record->payload;
    if (!record->payload || count == 0)
        return true;

    if (has_sites) {
        if (group->first == GCDA_ALL_ZERO)
            group->first = gcda_sites_append(sum->sites, count);
        gcda_sites_add(sum->sites, group->first, record, sum->header.big_endian, addition->weight);
        return true;
    }
    if (group->first == GCDA_ALL_ZERO) {
        group->first = sum->counters->len;
        g_array_set_size(sum->counters, group->first + count);
    }
    combine_counters(&g_array_index(sum->counters, gmon_wide, group->first), record,
                     sum->header.big_endian, addition->weight);
    return true;
}

static bool add_summary(struct addition *addition, const struct gcda_record *record, GError **error)
{
    addition->has_summary = true;
    addition->sum->summaries_last |= addition->functions_read > 0;
    return gcda_summaries_add(addition->sum->summaries, &addition->reader, record, addition->weight,
                              error);
}

/* For a file without an end mark: every function of a whole file has the same kinds of counters. */
static bool stops_between_functions(const struct addition *addition)
{
    if (!addition->function)
        return addition->functions_read > 0;
    const struct gcda_function *first = GCDA_FUNCTION(addition->sum, 0);
    while (!first->identity_size)
        first++;
    return addition->groups_read > 0 && addition->groups_read >= first->group_count;
}

static bool finish_file(struct addition *addition, const struct gcda_record *end,
                        GPtrArray *notices, GError **error)
{
    struct gcda_sum *sum = addition->sum;
    const struct gmon_cursor *cursor = addition->reader.cursor;
    if (end->size == 0 && (addition->in_stream || !stops_between_functions(addition)))
        return gmon_cursor_fail(cursor, end->offset, GMON_ERROR_CUT, error,
                                "counters should follow; the file is cut short");
    if (!finish_function(addition, end, error))
        return false;
    if (addition->functions_read < sum->functions->len)
        return mismatch(addition, end, "fewer functions", error);
    /* The Linux kernel writes neither a summary nor an end mark; a compiler's runtime writes both.
     */
    if (end->size == 0 && addition->has_summary)
        gmon_notice(notices, "%s: has no end mark, so it may be cut short", cursor->path);
    sum->end_size = MAX(sum->end_size, end->size);
    return true;
}

static char *describe_version(const struct gcda_header *header)
{
    uint32_t letters = GUINT32_TO_BE(header->version);
    return g_strdup_printf("%s-endian version %.4s", header->big_endian ? "big" : "little",
                           (const char *)&letters);
}

static bool add_header(struct addition *addition, GError **error)
{
    struct gcda_sum *sum = addition->sum;
    const struct gcda_header *header = &addition->reader.header;
    const char *path = addition->reader.cursor->path;
    if (addition->is_first) {
        sum->first_path = g_strdup(path);
        sum->header = *header;
        sum->omits_zeros = gcda_is_modern(header);
    }
    sum->stamps_differ |= header->stamp != sum->header.stamp;
    if (header->version == sum->header.version && header->big_endian == sum->header.big_endian)
        return true;
    g_autofree char *found = describe_version(header);
    g_autofree char *expected = describe_version(&sum->header);
    return gmon_fail(error, GMON_ERROR_INPUT,
                     "%s: is in %s, but %s is in %s: the two are from different compilers", path,
                     found, sum->first_path, expected);
}

bool gcda_sum_add(struct gcda_sum *sum, struct gmon_cursor *cursor, uint64_t weight,
                  GPtrArray *notices, GError **error)
{
    struct addition addition = {.sum = sum, .weight = weight, .is_first = !sum->first_path, .in_stream = cursor->pos > 0};
    bool ok = gcda_reader_start(&addition.reader, cursor, error) && add_header(&addition, error);
    struct gcda_record record;
    while (ok && gcda_reader_next(&addition.reader, &record, error)) {
        if (record.type == GCDA_RECORD_FUNCTION)
            ok = start_function(&addition, &record, error);
        else if (record.type == GCDA_RECORD_COUNTERS)
            ok = add_counters(&addition, &record, error);
        else if (record.type == GCDA_RECORD_SUMMARY)
            ok = add_summary(&addition, &record, error);
        else
            return finish_file(&addition, &record, notices, error);
    }
    return false;
}
