#include "gmon/gcda/summary.h"

enum {
    MAX_SUMMARIES = 4096,
    MAX_FIELDS = 6,
    /* GCC 4.8 to 8 add a histogram of the program's counters: a bit for each bucket in use, then
     * those buckets. */
    BUCKETS = 256,
    BUCKET_FIELDS = 3,
    BITMAP_WORDS = BUCKETS / 32,
    BITMAP_SIZE = BUCKETS / 8,
};

enum rule { LARGEST, RUNS, WEIGHTED_SUM, WEIGHTED_LARGEST, WEIGHTED_SMALLEST };

struct field {
    uint8_t size;
    enum rule rule;
};

struct layout {
    const struct field *fields;
    unsigned count;
};

/* The fields are the number of runs, and the sum of each run's largest counter. */
static const struct field short_fields[] = {{4, RUNS}, {4, WEIGHTED_SUM}};
/* The fields are the program's checksum, the numbers of counters and of runs, the sum of all
 * counters, the largest counter, and the sum of each run's largest. Clang writes only the first
 * few. */
static const struct field long_fields[MAX_FIELDS] = {
    {4, LARGEST},      {4, LARGEST},          {4, RUNS},
    {8, WEIGHTED_SUM}, {8, WEIGHTED_LARGEST}, {8, WEIGHTED_SUM}};
/* The fields are the number of counters in the bucket, the smallest of them, and their sum. */
static const struct field bucket_fields[BUCKET_FIELDS] = {
    {4, LARGEST}, {8, WEIGHTED_SMALLEST}, {8, WEIGHTED_SUM}};
static const struct layout short_layout = {short_fields, G_N_ELEMENTS(short_fields)};
static const struct layout bucket_layout = {bucket_fields, BUCKET_FIELDS};

struct histogram {
    uint32_t used[BITMAP_WORDS];
    gmon_wide buckets[BUCKETS][BUCKET_FIELDS];
};

struct gcda_summary {
    struct gcda_summary *next;
    uint32_t tag, program;
    struct layout layout;
    gmon_wide values[MAX_FIELDS];
    struct histogram *histogram;
};

static gmon_wide combine(enum rule rule, gmon_wide sum, gmon_wide value, uint64_t weight,
                         bool is_first)
{
    if (rule != LARGEST && rule != RUNS)
        value = gmon_wide_multiply(value, weight);
    if (rule == RUNS || rule == WEIGHTED_SUM)
        return gmon_wide_add(sum, value);
    return is_first || (rule == WEIGHTED_SMALLEST) == gmon_wide_is_less(value, sum) ? value : sum;
}

static bool add_fields(gmon_wide *values, struct layout layout, struct gmon_cursor *payload,
                       uint64_t weight, bool is_first)
{
    for (unsigned i = 0; i < layout.count; i++) {
        struct field field = layout.fields[i];
        const uint8_t *bytes = gmon_cursor_take(payload, 1, field.size, "", NULL);
        if (!bytes)
            return false;
        int64_t value = field.size == GCDA_WORD ? gcda_load_word(bytes, payload->big_endian)
                                                : gcda_load_counter(bytes, payload->big_endian);
        values[i] = combine(field.rule, values[i], gmon_wide_signed(value), weight, is_first);
    }
    return true;
}

static bool is_used(const uint32_t *bitmap, unsigned bucket)
{
    return bitmap[bucket / 32] >> bucket % 32 & 1;
}

/* Adds the histogram bucket by bucket. That keeps the buckets' total equal to the summary's, which
 * GCC checks. */
static bool add_histogram(struct gcda_summary *summary, struct gcda_pool *pool,
                          struct gmon_cursor *payload, uint64_t weight)
{
    const uint8_t *bytes = gmon_cursor_take(payload, 1, BITMAP_SIZE, "", NULL);
    if (!bytes)
        return false;
    uint32_t used[BITMAP_WORDS];
    for (size_t i = 0; i < BITMAP_WORDS; i++)
        used[i] = gcda_load_word(bytes + i * GCDA_WORD, payload->big_endian);
    if (!summary->histogram)
        summary->histogram = gcda_pool_take(pool, sizeof(struct histogram));
    struct histogram *sum = summary->histogram;
    for (unsigned i = 0; i < BUCKETS; i++)
        if (is_used(used, i) &&
            !add_fields(sum->buckets[i], bucket_layout, payload, weight, !is_used(sum->used, i)))
            return false;
    for (size_t i = 0; i < BITMAP_WORDS; i++)
        sum->used[i] |= used[i];
    return true;
}

static struct gcda_summary empty_summary(const struct gcda_record *record, bool big_endian)
{
    if (record->size == (size_t)2 * GCDA_WORD)
        return (struct gcda_summary){.tag = record->tag, .layout = short_layout};
    struct gcda_summary summary = {.tag = record->tag, .layout = {long_fields, 0}};
    for (size_t size = 0; size < record->size && summary.layout.count < MAX_FIELDS;)
        size += long_fields[summary.layout.count++].size;
    if (record->size)
        summary.program = gcda_load_word(record->payload, big_endian);
    return summary;
}

static bool same_program(const struct gcda_summary *a, const struct gcda_summary *b)
{
    return a->tag == b->tag && a->program == b->program && a->layout.fields == b->layout.fields &&
           a->layout.count == b->layout.count;
}

bool gcda_summaries_add(struct gcda_summary **list, struct gcda_pool *pool,
                        const struct gcda_reader *reader, const struct gcda_record *record,
                        uint64_t weight, GError **error)
{
    struct gmon_cursor payload = {
        .data = record->payload, .size = record->size, .big_endian = reader->header.big_endian};
    struct gcda_summary empty = empty_summary(record, payload.big_endian);
    for (unsigned passed = 1; *list && !same_program(*list, &empty); list = &(*list)->next)
        if (passed++ == MAX_SUMMARIES)
            return gmon_cursor_fail(reader->cursor, record->offset, GMON_ERROR_INPUT, error,
                                    "the file is past the limit of %d programs that share an "
                                    "object; remove it, and run them again",
                                    MAX_SUMMARIES);
    bool is_first = !*list;
    if (is_first)
        *list = gcda_pool_copy(pool, &empty, sizeof empty);
    struct gcda_summary *summary = *list;
    if (!add_fields(summary->values, summary->layout, &payload, weight, is_first) ||
        (gmon_cursor_left(&payload) && !add_histogram(summary, pool, &payload, weight)) ||
        gmon_cursor_left(&payload))
        return gmon_cursor_fail(reader->cursor, record->offset, GMON_ERROR_INPUT, error,
                                "no compiler writes a summary of %zu bytes; the file is damaged",
                                record->size);
    return true;
}

void gcda_summaries_require(struct gcda_summary **list, struct gcda_pool *pool)
{
    struct gcda_summary empty = {.tag = GCDA_TAG_OBJECT_SUMMARY, .layout = short_layout};
    if (!*list)
        *list = gcda_pool_copy(pool, &empty, sizeof empty);
}

static void write_fields(const gmon_wide *values, struct layout layout, struct gcda_writer *writer)
{
    for (unsigned i = 0; i < layout.count; i++) {
        struct field field = layout.fields[i];
        /* Only saturation is reported, because a rounded summary does no harm. */
        struct gmon_scaler scaler = {.factor = {1, 1}};
        if (field.rule != LARGEST && field.rule != RUNS)
            scaler.factor = writer->scaler->factor;
        if (field.size == GCDA_WORD)
            gcda_write_word(writer, (uint32_t)gmon_scale(&scaler, values[i], UINT32_MAX));
        else
            gcda_write_counter(writer, (int64_t)gmon_scale(&scaler, values[i], INT64_MAX));
        writer->scaler->saturated += scaler.saturated;
    }
}

static void write_histogram(const struct histogram *histogram, struct gcda_writer *writer)
{
    for (size_t i = 0; i < BITMAP_WORDS; i++)
        gcda_write_word(writer, histogram->used[i]);
    for (unsigned i = 0; i < BUCKETS; i++)
        if (is_used(histogram->used, i))
            write_fields(histogram->buckets[i], bucket_layout, writer);
}

void gcda_summaries_write(const struct gcda_summary *list, struct gcda_writer *writer)
{
    for (const struct gcda_summary *summary = list; summary; summary = summary->next) {
        gcda_begin_record(writer, summary->tag);
        write_fields(summary->values, summary->layout, writer);
        if (summary->histogram)
            write_histogram(summary->histogram, writer);
        gcda_end_record(writer);
    }
}
