#include "gmon/read/records.h"

static bool take_histogram(struct gmon_cursor *cursor, size_t word, struct gmon_record *record,
                           GError **error)
{
    size_t start = cursor->pos - 1;
    bool big_endian = cursor->big_endian;
    if (!gmon_cursor_take(cursor, 1, 2 * word + 8 + GMON_UNIT_SIZE + 1, "a histogram's header",
                          error))
        return false;
    if (gmon_load_uint(record->fields, word, big_endian) >
        gmon_load_uint(record->fields + word, word, big_endian))
        return gmon_cursor_fail(cursor, start, GMON_ERROR_CUT, error,
                                "a histogram ends before it starts; the file is damaged from here");
    if (gmon_load_uint(record->fields + 2 * word, 8, big_endian) == 0)
        return gmon_cursor_fail(cursor, start, GMON_ERROR_CUT, error,
                                "zeros stand where a record should; the file is damaged from here");
    record->count = gmon_load_uint(record->fields + 2 * word, 4, big_endian);
    return gmon_cursor_take(cursor, record->count, 2, "the histogram", error) != NULL;
}

static bool take_body(struct gmon_cursor *cursor, size_t word, struct gmon_record *record,
                      GError **error)
{
    switch (record->tag) {
    case GMON_TAG_HISTOGRAM:
        return take_histogram(cursor, word, record, error);
    case GMON_TAG_ARC:
        return gmon_cursor_take(cursor, 1, 2 * word + 4, "an arc record", error) != NULL;
    case GMON_TAG_BASIC_BLOCKS:
        return gmon_cursor_uint(cursor, 4, "the number of basic blocks", &record->count, error) &&
               gmon_cursor_take(cursor, record->count, 2 * word, "a basic-block record", error);
    default:
        return gmon_cursor_fail(cursor, cursor->pos - 1, GMON_ERROR_CUT, error,
                                "no record has the tag %u; the file is damaged from here",
                                record->tag);
    }
}

bool gmon_next_record(struct gmon_cursor *cursor, size_t word_size, struct gmon_record *record,
                      GError **error)
{
    size_t start = cursor->pos++;
    *record = (struct gmon_record){cursor->data[start], cursor->data + cursor->pos, 0};
    if (take_body(cursor, word_size, record, error))
        return true;
    cursor->pos = start;
    return false;
}

size_t gmon_padding_start(const struct gmon_cursor *cursor)
{
    size_t start = cursor->size;
    uint8_t filler = cursor->data[start - 1];
    /* Zeros from a block device, ones from erased flash, or XMODEM's filler. */
    if (filler == 0 || filler == 0xff || filler == 0x1a)
        while (start > cursor->pos && cursor->data[start - 1] == filler)
            start--;
    return start;
}

void gmon_notice_padding(const struct gmon_cursor *cursor, GPtrArray *notices)
{
    if (gmon_cursor_left(cursor) > 0)
        gmon_notice(notices, "%s: ignoring %zu bytes of padding after the last record",
                    cursor->path, gmon_cursor_left(cursor));
}

static uint8_t *copy_payload(uint8_t *out, const uint8_t *callee, struct gmon_target target)
{
    if (target.word_size == 4) {
        memcpy(out, callee, 8);
    } else {
        memcpy(out, callee + gmon_carrier_skips(target, 0), 7);
        memcpy(out + 7, callee + 8, 4);
    }
    return out + gmon_carrier_payload_size(target);
}

/* Arcs are nearly all of a large file, so runs of them get a loop of their own. */
static void survey_arcs(struct gmon_cursor *cursor, struct gmon_survey *survey, GByteArray *stream)
{
    struct gmon_target target = survey->target;
    size_t word = target.word_size, size = 2 * word + 5;
    uint8_t batch[256 * GMON_CARRIER_MAX_PAYLOAD], *out = batch;
    for (; gmon_cursor_left(cursor) >= size && cursor->data[cursor->pos] == GMON_TAG_ARC &&
           out + GMON_CARRIER_MAX_PAYLOAD <= batch + sizeof batch;
         cursor->pos += size) {
        const uint8_t *caller = cursor->data + cursor->pos + 1;
        survey->source.arc_records++;
        if (gmon_load_uint(caller, word, target.big_endian) != gmon_carrier_caller(target))
            continue;
        if (survey->carriers++ == 0)
            survey->first_carrier = cursor->pos;
        out = copy_payload(out, caller + word, target);
    }
    g_byte_array_append(stream, batch, (guint)(out - batch));
}

struct gmon_survey gmon_survey_records(struct gmon_cursor cursor, struct gmon_target target,
                                       GByteArray *stream)
{
    struct gmon_survey survey = {.target = target};
    size_t padding = gmon_padding_start(&cursor);
    while (cursor.pos < padding) {
        struct gmon_cursor after = cursor;
        struct gmon_record record;
        if (!gmon_next_record(&after, target.word_size, &record, NULL))
            break;
        survey.source.histogram_records += record.tag == GMON_TAG_HISTOGRAM;
        survey.bins += record.tag == GMON_TAG_HISTOGRAM ? record.count : 0;
        survey.source.basic_block_records += record.tag == GMON_TAG_BASIC_BLOCKS;
        if (record.tag == GMON_TAG_ARC)
            survey_arcs(&cursor, &survey, stream);
        else
            cursor = after;
    }
    survey.end = cursor.pos;
    survey.padded = cursor.pos >= padding;
    return survey;
}
