#include "gmon/gcda/sum.h"

#include "gmon/gcda/sites.h"
#include "gmon/gcda/summary.h"

#include <inttypes.h>

/* The state of adding one file to a sum. All files of one object list its functions in the same
 * order. */
struct addition {
    struct gcda_sum *sum;
    struct gcda_reader reader;
    uint64_t weight;
    bool is_first, in_stream, has_summary;
    struct gcda_function **next_function;
    struct gcda_function *function; /* whose counters come next; NULL after a placeholder */
    bool is_new_function;
    struct gcda_group **next_group;
    /* The kinds of counters, as bits, of this function and of the file's first function. */
    unsigned kinds, first_kinds;
};

struct gcda_sum *gcda_sum_new(struct gcda_pool *pool)
{
    struct gcda_sum empty = {.pool = pool};
    return gcda_pool_copy(pool, &empty, sizeof empty);
}

void gcda_sum_clear(struct gcda_sum *sum)
{
    g_clear_pointer(&sum->sites, gcda_sites_free);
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
                            "%s than in %s: " GCDA_MISMATCH, what, addition->sum->first_path);
}

static bool function_mismatch(const struct addition *addition, const struct gcda_record *record,
                              const char *what, GError **error)
{
    g_autofree char *text =
        g_strdup_printf("function %" PRIu32 " has %s",
                        gcda_function_ident(addition->sum, addition->function), what);
    return mismatch(addition, record, text, error);
}

static bool finish_function(struct addition *addition, const struct gcda_record *record,
                            GError **error)
{
    if (!addition->first_kinds)
        addition->first_kinds = addition->kinds;
    return !addition->function || !*addition->next_group ||
           function_mismatch(addition, record, "fewer kinds of counters", error);
}

static bool start_function(struct addition *addition, const struct gcda_record *record,
                           GError **error)
{
    struct gcda_pool *pool = addition->sum->pool;
    if (!finish_function(addition, record, error))
        return false;
    if (addition->is_first)
        *addition->next_function = gcda_pool_take(pool, sizeof(struct gcda_function));
    struct gcda_function *function = *addition->next_function;
    if (!function)
        return mismatch(addition, record, "more functions", error);
    addition->next_function = &function->next;
    addition->function = record->size ? function : NULL;
    addition->is_new_function = function->identity_size == 0;
    addition->next_group = &function->groups;
    addition->kinds = 0;
    if (record->size == 0)
        return true;
    if (addition->is_new_function) {
        function->identity = gcda_pool_copy(pool, record->payload, record->size);
        function->identity_size = record->size;
    }
    return gcda_function_is(function, record->payload, record->size) ||
           function_mismatch(addition, record, "another ident or checksum", error);
}

static struct gcda_group *new_group(struct gcda_sum *sum, enum gcda_kind kind, uint32_t count)
{
    struct gcda_group group = {.kind = kind, .count = count};
    if (gcda_rule_of(kind) == GCDA_RULE_SITES && count) {
        sum->sites = sum->sites ? sum->sites : gcda_sites_new();
        group.first_site = gcda_sites_append(sum->sites, count);
    }
    return gcda_pool_copy(sum->pool, &group, sizeof group);
}

static void combine_counters(const struct gcda_sum *sum, struct gcda_group *group,
                             const uint8_t *payload, uint64_t weight)
{
    size_t count = group->count;
    if (!group->counters)
        group->counters = gcda_pool_take(sum->pool, count * sizeof(gmon_wide));
    gmon_wide *sums = group->counters;
    enum gcda_rule rule = gcda_rule_of(group->kind);
    bool big_endian = sum->header.big_endian;
    for (size_t i = 0; i < count; i++) {
        int64_t value = gcda_load_counter(payload + i * GCDA_COUNTER, big_endian);
        /* Only the first rule makes totals that may pass 64 bits. */
        int64_t former = (int64_t)sums[i].low;
        if (rule == GCDA_RULE_ADD)
            sums[i] = gmon_wide_add_product(sums[i], gmon_wide_signed(value), weight);
        else if (rule == GCDA_RULE_OR)
            sums[i] = gmon_wide_signed(former | value);
        else if (value && (!former || value < former))
            sums[i] = gmon_wide_signed(value);
    }
}

static bool add_counters(struct addition *addition, const struct gcda_record *record,
                         GError **error)
{
    struct gcda_sum *sum = addition->sum;
    if (!addition->function)
        return damaged(addition, record, "counters belong to no function", error);
    if (addition->kinds >> record->kind)
        return damaged(addition, record, "counters are out of order", error);
    bool has_sites = gcda_rule_of(record->kind) == GCDA_RULE_SITES;
    uint32_t count = (uint32_t)(record->size / GCDA_COUNTER);
    if (has_sites && !gcda_count_sites(&addition->reader, record, &count, error))
        return false;
    if (addition->is_new_function)
        *addition->next_group = new_group(sum, record->kind, count);
    struct gcda_group *group = *addition->next_group;
    if (!group || group->kind != record->kind || group->count != count)
        return function_mismatch(addition, record, "other counters", error);
    addition->next_group = &group->next;
    addition->kinds |= 1U << record->kind;

    if (!record->payload)
        sum->omits_zeros = true;
    else if (count && has_sites)
        gcda_sites_add(sum->sites, group->first_site, record, sum->header.big_endian,
                       addition->weight);
    else if (count)
        combine_counters(sum, group, record->payload, addition->weight);
    return true;
}

static bool has_functions(const struct addition *addition)
{
    return addition->next_function != &addition->sum->functions;
}

static bool add_summary(struct addition *addition, const struct gcda_record *record, GError **error)
{
    struct gcda_sum *sum = addition->sum;
    addition->has_summary = true;
    sum->summaries_last |= has_functions(addition);
    return gcda_summaries_add(&sum->summaries, sum->pool, &addition->reader, record,
                              addition->weight, error);
}

/* True if a file without an end mark seems whole. Every function of a whole file has the same kinds
 * of counters, so the last must have as many as the first. */
static bool stops_between_functions(const struct addition *addition)
{
    return addition->function ? addition->kinds && addition->kinds >= addition->first_kinds
                              : has_functions(addition);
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
    if (*addition->next_function)
        return mismatch(addition, end, "fewer functions", error);
    /* The Linux kernel writes neither summary nor end mark. A compiler's runtime writes both. */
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
        sum->first_path = gcda_pool_copy(sum->pool, path, strlen(path) + 1);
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
    struct addition addition = {.sum = sum,
                                .weight = weight,
                                .is_first = !sum->first_path,
                                .in_stream = cursor->pos > 0,
                                .next_function = &sum->functions};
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
