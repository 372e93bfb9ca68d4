/* The tagged gmon.out, with or without carriers. */
#include "gmon/model/histogram.h"
#include "gmon/read/blocks.h"
#include "gmon/read/dialect.h"

#include <inttypes.h>
#include <zlib.h>

struct tagged {
    const struct gmon_input *input;
    struct gmon_dialect dialect;
    struct gmon_catalog catalog;
    size_t word;
    bool has_stream;
    bool stream_has_samples; /* so the histogram records only repeat them */
};

bool gmon_is_tagged(const struct gmon_input *input)
{
    return input->cursor.size >= 4 && memcmp(input->cursor.data, GMON_MAGIC, 4) == 0;
}

static uint64_t word_at(const struct tagged *file, const uint8_t *fields, size_t index)
{
    return gmon_load_uint(fields + index * file->word, file->word, file->dialect.cursor.big_endian);
}

/* The histogram records of our own files cover only what was sampled, and are pieces of one
 * histogram over all addresses. Gives `shape` that form, and returns the index of its first bin in
 * it. A shape of another kind stays as it is, and the result is 0. */
static uint64_t widen_to_unbounded(struct gmon_histogram *shape)
{
    uint64_t width = shape->numerator, low = shape->low;
    if (shape->granule != 1 || shape->denominator != 1 || width == 0 || (width & (width - 1)) ||
        low % width != 0 || strcmp(shape->unit, "seconds") != 0)
        return 0;
    *shape = gmon_histogram_unbounded((unsigned)__builtin_ctzll(width), shape->rate);
    return low / width;
}

static bool read_histogram(struct tagged *file, const struct gmon_record *record, GError **error)
{
    if (file->stream_has_samples)
        return true;
    struct gmon_cursor cursor = file->dialect.cursor;
    const uint8_t *rate_field = record->fields + 2 * file->word + 4, *unit = rate_field + 4;
    size_t rate_offset = (size_t)(rate_field - cursor.data);
    uint32_t rate = (uint32_t)gmon_load_uint(rate_field, 4, cursor.big_endian);
    if (rate == 0 && (rate = file->input->options->rate) == 0)
        return gmon_cursor_fail(&cursor, rate_offset, GMON_ERROR_INPUT, error,
                                "the sampling rate is 0; give the true one with --rate");
    struct gmon_histogram shape = gmon_histogram_shape(
        word_at(file, record->fields, 0), word_at(file, record->fields, 1), record->count, rate);
    memcpy(shape.unit, unit, GMON_UNIT_SIZE);
    shape.abbreviation = (char)unit[GMON_UNIT_SIZE];
    struct gmon_profile *profile = file->catalog.profile;
    if (profile->histograms->len > 0 && strcmp(GMON_HISTOGRAM(profile, 0)->unit, shape.unit) != 0)
        return gmon_cursor_fail(
            &cursor, rate_offset + 4, GMON_ERROR_INPUT, error,
            "this histogram counts another unit than the first; keep them apart");

    struct gmon_histogram piece = shape;
    uint64_t first_bin = file->has_stream ? widen_to_unbounded(&shape) : 0;
    piece.bins = gmon_catalog_histogram(&file->catalog, &shape)->bins;
    guint first_new = piece.bins->len;
    cursor.pos = rate_offset + 4 + GMON_UNIT_SIZE + 1;
    cursor.big_endian = file->dialect.bins_big_endian;
    gmon_histogram_read(&piece, &cursor, 2, NULL);
    for (guint i = first_new; i < piece.bins->len; i++)
        GMON_BIN(&piece, i)->index += first_bin;
    return true;
}

/* Reads the run of arcs at the cursor. */
static void read_arcs(struct tagged *file, struct gmon_cursor *cursor)
{
    struct gmon_target target = file->dialect.survey.target;
    uint64_t all_ones = file->word == 8 ? UINT64_MAX : UINT32_MAX;
    size_t size = 2 * file->word + 5, count = 0;
    struct gmon_arc batch[128];
    for (; count < G_N_ELEMENTS(batch) && cursor->pos < file->dialect.survey.end &&
           cursor->data[cursor->pos] == GMON_TAG_ARC;
         cursor->pos += size) {
        const uint8_t *fields = cursor->data + cursor->pos + 1;
        uint64_t caller = word_at(file, fields, 0);
        if (caller != gmon_carrier_caller(target) && caller != all_ones)
            batch[count++] = (struct gmon_arc){
                .caller = caller,
                .callee = word_at(file, fields, 1),
                .count = gmon_load_uint(fields + 2 * file->word, 4, target.big_endian),
                .thread = GMON_NONE,
            };
    }
    g_array_append_vals(file->catalog.profile->arcs, batch, (guint)count);
}

static bool read_basic_blocks(struct tagged *file, const struct gmon_record *record, GError **error)
{
    const struct gmon_cursor *cursor = &file->dialect.cursor;
    if (file->dialect.survey.source.version == 0)
        return gmon_cursor_fail(cursor, (size_t)(record->fields - cursor->data), GMON_ERROR_INPUT,
                                error, "basic blocks of gmon.out version 0 are not supported");
    for (size_t i = 0; i < record->count; i++) {
        struct gmon_basic_block block = {word_at(file, record->fields + 4, 2 * i),
                                         word_at(file, record->fields + 4, 2 * i + 1)};
        g_array_append_val(file->catalog.profile->basic_blocks, block);
    }
    return true;
}

static bool read_standard_records(struct tagged *file, GError **error)
{
    struct gmon_cursor cursor = file->dialect.cursor;
    while (cursor.pos < file->dialect.survey.end) {
        struct gmon_record record;
        if (cursor.data[cursor.pos] == GMON_TAG_ARC)
            read_arcs(file, &cursor);
        else if (!gmon_next_record(&cursor, file->word, &record, error) ||
                 !(record.tag == GMON_TAG_HISTOGRAM ? read_histogram
                                                    : read_basic_blocks)(file, &record, error))
            return false;
    }
    return true;
}

/* Fails if anything but padding follows the last whole record, and keeps the bins of a cut one. */
static bool check_ending(struct tagged *file, bool keep_bins, GError **error)
{
    struct gmon_cursor cursor = file->dialect.cursor;
    cursor.pos = file->dialect.survey.end;
    if (file->dialect.survey.padded) {
        gmon_notice_padding(&cursor, file->input->notices);
        return true;
    }
    struct gmon_record record;
    gmon_next_record(&cursor, file->word, &record, error);
    if (keep_bins && record.tag == GMON_TAG_HISTOGRAM && record.count > 0)
        read_histogram(file, &record, NULL);
    return false;
}

/* The length of the stream before its CHECKSUM block, or 0 if that block is missing or its sum is
 * wrong. Sets `closed` if the block is there. */
static size_t checked_length(const GByteArray *stream, struct gmon_target target, bool *closed)
{
    for (size_t filler = 0; filler < gmon_carrier_payload_size(target); filler++) {
        if (stream->len < GMON_STREAM_HEADER_SIZE + GMON_STREAM_END_SIZE + filler)
            break;
        size_t length = stream->len - filler - GMON_STREAM_END_SIZE;
        const uint8_t *end = stream->data + length;
        if (gmon_load_uint(end, 4, target.big_endian) != GMON_STREAM_END_SIZE ||
            gmon_load_uint(end + 4, 2, target.big_endian) != ARCPROF_BLOCK_CHECKSUM)
            continue;
        *closed = true;
        if (gmon_load_uint(end + 8, 4, target.big_endian) == adler32_z(1, stream->data, length + 8))
            return length;
    }
    return 0;
}

static bool read_stream(struct tagged *file, size_t length, GError **error)
{
    g_autofree char *name = g_strconcat(file->input->cursor.path, ", carrier stream", NULL);
    struct gmon_cursor blocks = {name, file->dialect.stream->data, length, GMON_STREAM_HEADER_SIZE,
                                 file->dialect.cursor.big_endian};
    return gmon_read_blocks(&file->catalog, &blocks, file->dialect.stream->data[4], NULL, error);
}

static bool read_with_carriers(struct tagged *file, GError **error)
{
    const struct gmon_survey *survey = &file->dialect.survey;
    const struct gmon_cursor *cursor = &file->dialect.cursor;
    const GByteArray *stream = file->dialect.stream;
    bool closed = false;
    size_t length = checked_length(stream, survey->target, &closed);
    if (length > 0) {
        bool whole = stream->data[5] & GMON_STREAM_WHOLE;
        file->stream_has_samples = stream->data[5] & GMON_STREAM_SAMPLES;
        return gmon_check_format_version(cursor, survey->first_carrier, stream->data[4], error) &&
               (whole || read_standard_records(file, error)) && read_stream(file, length, error) &&
               check_ending(file, !whole, error);
    }
    if (!read_standard_records(file, error) || !check_ending(file, true, error))
        return false;
    if (closed)
        return gmon_cursor_fail(cursor, survey->first_carrier, GMON_ERROR_CUT, error,
                                "the carrier records from here on fail their checksum; the file is "
                                "damaged, and only its standard records were read");
    return gmon_cursor_fail(cursor, survey->end, GMON_ERROR_CUT, error,
                            "the carrier records stop before their end; the file is cut short");
}

static bool read_dialect(struct tagged *file, GError **error)
{
    const struct gmon_survey *survey = &file->dialect.survey;
    struct gmon_profile *profile = file->catalog.profile;
    file->word = survey->target.word_size;
    profile->target = survey->target;
    profile->source = survey->source;
    file->has_stream =
        survey->carriers > 0 && memcmp(file->dialect.stream->data, GMON_STREAM_MAGIC, 4) == 0;
    if (file->has_stream)
        return read_with_carriers(file, error);
    if (survey->carriers > 0)
        gmon_notice(file->input->notices,
                    "%s: byte %zu: ignoring %" PRIu64 " arcs whose caller is no address",
                    file->input->cursor.path, survey->first_carrier, survey->carriers);
    return read_standard_records(file, error) && check_ending(file, true, error);
}

bool gmon_read_tagged(struct gmon_profile *profile, struct gmon_input *input, GError **error)
{
    struct tagged file = {.input = input, .catalog = {.profile = profile, .processes_apart = true}};
    bool read = gmon_dialect_find(&file.dialect, input, error) && read_dialect(&file, error);
    gmon_dialect_clear(&file.dialect);
    gmon_catalog_clear(&file.catalog);
    return read;
}
