/* Walks the records of a tagged gmon.out. */
#ifndef GMON_READ_RECORDS_H
#define GMON_READ_RECORDS_H

#include "gmon/base/cursor.h"
#include "gmon/model/profile.h"

struct gmon_record {
    enum gmon_tag tag;
    const uint8_t *fields; /* all that follows the tag */
    uint64_t count;        /* of bins or of basic blocks */
};

/* Steps over the record at the cursor. A failure is a GMON_ERROR_CUT, and does not move. */
bool gmon_next_record(struct gmon_cursor *cursor, size_t word_size, struct gmon_record *record,
                      GError **error);

/* Returns the offset of the run of filler bytes that ends the file. The last record may itself end
 * in such bytes, and so reach past that offset. */
size_t gmon_padding_start(const struct gmon_cursor *cursor);
/* Gives a notice if any bytes follow the cursor, which is after the last record. */
void gmon_notice_padding(const struct gmon_cursor *cursor, GPtrArray *notices);

/* What a pass over the records finds when it assumes one word size and byte order. */
struct gmon_survey {
    struct gmon_target target;
    struct gmon_source source;
    size_t end;  /* of the last whole record */
    bool padded; /* nothing but filler follows `end` */
    uint64_t bins, carriers;
    size_t first_carrier;
};

/* Walks the records from the cursor on, and appends the payloads of carriers to `stream`. */
struct gmon_survey gmon_survey_records(struct gmon_cursor cursor, struct gmon_target target,
                                       GByteArray *stream);

#endif
