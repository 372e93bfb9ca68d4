/* Steps through the records of a .gcda file, without copying them. */
#ifndef GMON_GCDA_READER_H
#define GMON_GCDA_READER_H

#include "gmon/gcda/format.h"

enum gcda_record_type {
    GCDA_RECORD_FUNCTION,
    GCDA_RECORD_COUNTERS,
    GCDA_RECORD_SUMMARY,
    GCDA_RECORD_END,
};

struct gcda_record {
    enum gcda_record_type type;
    uint32_t tag;
    enum gcda_kind kind; /* of counters */
    size_t offset;       /* of the tag */
    /* The payload's size in bytes. For GCDA_RECORD_END it is that of the end mark, or 0 if there is
     * none. */
    size_t size;
    const uint8_t *payload; /* NULL for a run of zero counters */
};

struct gcda_reader {
    struct gmon_cursor *cursor;
    struct gcda_header header;
    unsigned length_unit;
};

/* Reads the header at the cursor, which the reader borrows, and sets the cursor's byte order. */
bool gcda_reader_start(struct gcda_reader *reader, struct gmon_cursor *cursor, GError **error);
bool gcda_reader_next(struct gcda_reader *reader, struct gcda_record *record, GError **error);

/* Reads what comes before a file in a stream, and returns the file's path, which is borrowed from
 * the cursor's data; or NULL. */
const char *gcda_read_stream_path(struct gmon_cursor *cursor, GError **error);

#endif
