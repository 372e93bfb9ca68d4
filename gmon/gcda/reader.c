#include "gmon/gcda/reader.h"

#include <inttypes.h>

static bool read_word(struct gmon_cursor *cursor, const char *what, uint32_t *word, GError **error)
{
    const uint8_t *bytes = gmon_cursor_take(cursor, 1, GCDA_WORD, what, error);
    *word = bytes ? gcda_load_word(bytes, cursor->big_endian) : 0;
    return bytes != NULL;
}

/* The magic number tells the byte order. */
static bool read_magic(struct gmon_cursor *cursor, uint32_t magic, const char *expected,
                       GError **error)
{
    const uint8_t *bytes = gmon_cursor_take(cursor, 1, GCDA_WORD, "the magic number", error);
    if (!bytes)
        return false;
    cursor->big_endian = gcda_load_word(bytes, true) == magic;
    return gcda_load_word(bytes, cursor->big_endian) == magic ||
           gmon_cursor_fail(cursor, cursor->pos - GCDA_WORD, GMON_ERROR_FORMAT, error, "not %s",
                            expected);
}

static bool is_version(uint32_t version)
{
    char first = (char)(version >> 24);
    return (g_ascii_isupper(first) || g_ascii_isdigit(first)) && g_ascii_isdigit(version >> 16) &&
           g_ascii_isdigit(version >> 8) && g_ascii_isgraph(version);
}

bool gcda_reader_start(struct gcda_reader *reader, struct gmon_cursor *cursor, GError **error)
{
    *reader = (struct gcda_reader){.cursor = cursor};
    struct gcda_header *header = &reader->header;
    if (!read_magic(cursor, GCDA_MAGIC, "a .gcda file", error) ||
        !read_word(cursor, "the version", &header->version, error))
        return false;
    if (!is_version(header->version))
        return gmon_cursor_fail(cursor, cursor->pos - GCDA_WORD, GMON_ERROR_INPUT, error,
                                "0x%08" PRIx32 " is no compiler's version; the file is damaged",
                                header->version);
    header->big_endian = cursor->big_endian;
    bool modern = gcda_is_modern(header);
    reader->length_unit = modern ? 1 : GCDA_WORD;
    return read_word(cursor, "the stamp", &header->stamp, error) &&
           (!modern || read_word(cursor, "the checksum", &header->checksum, error));
}

/* Reads the end mark, which is a tag of 0. Clang adds a length of 0. Any other bytes after the tag
 * are left for the caller, since in a stream they start the next file. */
static void read_end(struct gmon_cursor *cursor, struct gcda_record *record)
{
    record->size = GCDA_WORD;
    if (gmon_cursor_left(cursor) == GCDA_WORD && !gcda_load_word(cursor->data + cursor->pos, false))
        record->size += GCDA_WORD;
    cursor->pos += record->size - GCDA_WORD;
}

static bool classify(const struct gcda_reader *reader, struct gcda_record *record, GError **error)
{
    uint32_t kind = (record->tag - GCDA_TAG_COUNTERS(0)) >> 17;
    if (kind < GCDA_KINDS && record->tag == GCDA_TAG_COUNTERS(kind)) {
        record->type = GCDA_RECORD_COUNTERS;
        record->kind = kind;
    } else if (record->tag == GCDA_TAG_FUNCTION) {
        record->type = GCDA_RECORD_FUNCTION;
    } else if (record->tag == GCDA_TAG_OBJECT_SUMMARY || record->tag == GCDA_TAG_PROGRAM_SUMMARY) {
        record->type = GCDA_RECORD_SUMMARY;
    } else {
        return gmon_cursor_fail(reader->cursor, record->offset, GMON_ERROR_INPUT, error,
                                "unknown record 0x%08" PRIx32
                                "; the file is damaged, or from a compiler newer than GCC 16",
                                record->tag);
    }
    return true;
}

static bool read_payload(struct gcda_reader *reader, struct gcda_record *record, uint32_t length,
                         GError **error)
{
    bool counters = record->type == GCDA_RECORD_COUNTERS;
    bool zeros = counters && gcda_rule_of(record->kind) != GCDA_RULE_SITES && length > INT32_MAX;
    uint64_t size = (uint64_t)(zeros ? -length : length) * reader->length_unit;
    record->size = (size_t)size;
    if (size > GCDA_MAX_FILE_SIZE || record->size % (counters ? GCDA_COUNTER : GCDA_WORD))
        return gmon_cursor_fail(reader->cursor, record->offset, GMON_ERROR_INPUT, error,
                                "a record cannot have a length of %" PRId32 "; the file is damaged",
                                (int32_t)length);
    if (counters && record->kind != GCDA_ARCS && record->size &&
        gcda_major_version(&reader->header) < 11)
        return gmon_cursor_fail(reader->cursor, record->offset, GMON_ERROR_INPUT, error,
                                "value counters need GCC 11 or later; with an older one, build "
                                "with -fprofile-arcs in place of -fprofile-generate");
    if (zeros)
        return true;
    record->payload = gmon_cursor_take(reader->cursor, 1, record->size, "the record", error);
    return record->payload != NULL;
}

bool gcda_reader_next(struct gcda_reader *reader, struct gcda_record *record, GError **error)
{
    struct gmon_cursor *cursor = reader->cursor;
    *record = (struct gcda_record){.type = GCDA_RECORD_END, .offset = cursor->pos};
    if (gmon_cursor_left(cursor) == 0)
        return true;
    if (!read_word(cursor, "a record's tag", &record->tag, error))
        return false;
    if (record->tag == 0) {
        read_end(cursor, record);
        return true;
    }
    uint32_t length;
    return classify(reader, record, error) &&
           read_word(cursor, "a record's length", &length, error) &&
           read_payload(reader, record, length, error);
}

const char *gcda_read_stream_path(struct gmon_cursor *cursor, GError **error)
{
    uint32_t version;
    uint32_t size;
    if (!read_magic(cursor, GCDA_STREAM_MAGIC, "a file name from __gcov_filename_to_gcfn()",
                    error) ||
        !read_word(cursor, "the version", &version, error) ||
        !read_word(cursor, "the length of a file name", &size, error))
        return NULL;
    const char *path = (const char *)gmon_cursor_take(cursor, size, 1, "a file name", error);
    if (!path)
        return NULL;
    /* The stream's name decides which file is written, so it must end in .gcda. */
    if (size == 0 || path[size - 1] != '\0' || !g_str_has_suffix(path, GCDA_SUFFIX)) {
        gmon_cursor_fail(cursor, cursor->pos - size, GMON_ERROR_INPUT, error,
                         "the file name does not end in " GCDA_SUFFIX "; the stream is damaged");
        return NULL;
    }
    return path;
}
