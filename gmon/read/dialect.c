#include "gmon/read/dialect.h"

#include "gmon/base/file.h"

enum fit { FIT_BROKEN, FIT_PADDED, FIT_EXACT };

static enum fit fit_of(const struct gmon_dialect *dialect)
{
    if (dialect->survey.end == dialect->cursor.size)
        return FIT_EXACT;
    return dialect->survey.padded ? FIT_PADDED : FIT_BROKEN;
}

void gmon_dialect_clear(struct gmon_dialect *dialect)
{
    g_clear_pointer(&dialect->stream, g_byte_array_unref);
    g_clear_pointer(&dialect->repaired, g_byte_array_unref);
}

static struct gmon_dialect survey(struct gmon_cursor cursor, GByteArray *repaired,
                                  uint8_t word_size)
{
    struct gmon_dialect dialect = {.cursor = cursor, .stream = g_byte_array_new()};
    if (repaired) {
        dialect.repaired = g_byte_array_ref(repaired);
        dialect.cursor.data = repaired->data;
        dialect.cursor.size = repaired->len;
    }
    struct gmon_target target = {word_size, cursor.big_endian};
    dialect.survey = gmon_survey_records(dialect.cursor, target, dialect.stream);
    return dialect;
}

/* True if `other` explains the file better than `best`. One that fits exactly always does. Zeros
 * after a misread record look like padding, so inexact fits are compared only when no executable
 * gives the word size (`guessing`), and then by how far they get. */
static bool is_better(const struct gmon_dialect *other, const struct gmon_dialect *best,
                      bool guessing)
{
    if (other->survey.bins == 0 && other->survey.source.histogram_records > 0)
        return false;
    if (fit_of(other) == FIT_EXACT || !guessing || other->repaired)
        return fit_of(other) == FIT_EXACT;
    if (fit_of(other) != fit_of(best))
        return fit_of(other) > fit_of(best);
    return other->survey.end > best->survey.end;
}

static void consider(struct gmon_dialect *best, struct gmon_cursor cursor, GByteArray *repaired,
                     uint8_t word_size, bool guessing)
{
    if (fit_of(best) == FIT_EXACT)
        return;
    struct gmon_dialect other = survey(cursor, repaired, word_size);
    if (is_better(&other, best, guessing)) {
        gmon_dialect_clear(best);
        *best = other;
    } else {
        gmon_dialect_clear(&other);
    }
}

/* Returns a copy of the file with each CR LF turned into LF. Returns NULL unless the file has line
 * feeds and every one follows a carriage return. */
static GByteArray *undo_text_mode(const struct gmon_cursor *cursor)
{
    if (cursor->size > GMON_MAX_STREAM_SIZE)
        return NULL;
    const uint8_t *from = cursor->data, *end = cursor->data + cursor->size;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    const uint8_t *feed = from + cursor->pos;
    while (end - feed > 1 && (feed = memchr(feed + 1, '\n', (size_t)(end - feed - 1)))) {
        if (feed[-1] != '\r')
            return NULL;
        g_byte_array_append(bytes, from, (guint)(feed - 1 - from));
        from = feed;
    }
    if (from == cursor->data)
        return NULL;
    return g_byte_array_append(g_steal_pointer(&bytes), from, (guint)(end - from));
}

/* OpenOCD writes little-endian bins even for a big-endian target. Its files have no arcs, and their
 * first bin holds a sample. Most counts are small, so with the wrong byte order most are multiples
 * of 256. */
static bool has_little_endian_bins(const struct gmon_dialect *dialect)
{
    struct gmon_cursor cursor = dialect->cursor;
    if (dialect->survey.source.arc_records > 0 || dialect->survey.target.word_size != 4)
        return false;
    size_t used = 0, multiples = 0;
    struct gmon_record record;
    while (cursor.pos < dialect->survey.end && gmon_next_record(&cursor, 4, &record, NULL)) {
        for (size_t i = 1; record.tag == GMON_TAG_HISTOGRAM && i <= record.count; i++) {
            const uint8_t *bin = cursor.data + cursor.pos - 2 * i;
            if (i == record.count && !bin[0] && !bin[1])
                return false;
            used += bin[0] || bin[1];
            multiples += bin[0] && !bin[1];
        }
    }
    return multiples >= 2 && 2 * multiples >= used;
}

static bool read_header(struct gmon_cursor *cursor, const struct gmon_read_options *options,
                        uint32_t *version, GError **error)
{
    const uint8_t *header = gmon_cursor_take(cursor, 1, GMON_HEADER_SIZE, "the header", error);
    if (!header)
        return false;
    cursor->big_endian = gmon_load_uint(header + 4, 4, true) == GMON_VERSION;
    *version = (uint32_t)gmon_load_uint(header + 4, 4, cursor->big_endian);
    if (*version == 0)
        cursor->big_endian = options->target.big_endian;
    return *version <= GMON_VERSION ||
           gmon_cursor_fail(cursor, 4, GMON_ERROR_INPUT, error,
                            "the version is %u, and gmon.out has only 0 and 1; the file is damaged",
                            *version);
}

bool gmon_dialect_find(struct gmon_dialect *dialect, const struct gmon_input *input, GError **error)
{
    *dialect = (struct gmon_dialect){0};
    struct gmon_cursor cursor = input->cursor;
    uint32_t version;
    if (!read_header(&cursor, input->options, &version, error))
        return false;
    bool guessing = input->options->target.word_size == 0;
    uint8_t expected = guessing || input->options->target.word_size == 8 ? 8 : 4;
    uint8_t other = expected == 8 ? 4 : 8;
    *dialect = survey(cursor, NULL, expected);
    consider(dialect, cursor, NULL, other, guessing);
    g_autoptr(GByteArray) repaired = fit_of(dialect) == FIT_EXACT ? NULL : undo_text_mode(&cursor);
    if (repaired) {
        consider(dialect, cursor, repaired, expected, guessing);
        consider(dialect, cursor, repaired, other, guessing);
    }
    dialect->survey.source.format = "gmon.out";
    dialect->survey.source.version = version;
    dialect->bins_big_endian = cursor.big_endian && !has_little_endian_bins(dialect);
    if (dialect->repaired)
        gmon_notice(input->notices, "%s was written in text mode; reading CR LF as LF",
                    cursor.path);
    if (dialect->bins_big_endian != cursor.big_endian)
        gmon_notice(input->notices, "%s has little-endian bins, as OpenOCD writes them",
                    cursor.path);
    return true;
}
