/* Builds a .gcda file in memory, in the version and byte order of a header. */
#ifndef GMON_GCDA_WRITER_H
#define GMON_GCDA_WRITER_H

#include "gmon/base/fraction.h"
#include "gmon/gcda/format.h"

struct gcda_writer {
    struct gcda_header header;
    struct gmon_scaler *scaler;
    uint8_t *data;
    size_t size, capacity;
    size_t payload; /* The offset at which the open record's payload starts. */
};

/* Writes the header. The writer borrows `scaler`; the caller frees its `data`. */
void gcda_writer_start(struct gcda_writer *writer, const struct gcda_header *header,
                       struct gmon_scaler *scaler);
/* Adds `size` bytes to the file and returns where they are, for the caller to fill. */
static inline uint8_t *gcda_extend(struct gcda_writer *writer, size_t size)
{
    writer->size += size;
    if (writer->size > writer->capacity) {
        writer->capacity = MAX(2 * writer->size, 1 << 14);
        writer->data = g_realloc(writer->data, writer->capacity);
    }
    return writer->data + writer->size - size;
}

void gcda_begin_record(struct gcda_writer *writer, uint32_t tag);
void gcda_end_record(struct gcda_writer *writer);
/* Writes a record of `count` zero counters in the short form, which is a negative length. */
void gcda_write_zeros(struct gcda_writer *writer, uint32_t tag, size_t count);

void gcda_write_word(struct gcda_writer *writer, uint32_t word);
void gcda_write_counter(struct gcda_writer *writer, int64_t counter);

/* Returns a weighted sum as a counter: scaled, rounded and clamped. */
static inline int64_t gcda_scale(const struct gcda_writer *writer, gmon_wide sum)
{
    return (int64_t)gmon_scale(writer->scaler, sum, INT64_MAX);
}

#endif
