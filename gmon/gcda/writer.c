#include "gmon/gcda/writer.h"

static void store_word(const struct gcda_writer *writer, uint8_t *place, uint32_t word)
{
    word = writer->header.big_endian ? GUINT32_TO_BE(word) : GUINT32_TO_LE(word);
    memcpy(place, &word, sizeof word);
}

void gcda_write_word(struct gcda_writer *writer, uint32_t word)
{
    store_word(writer, gcda_extend(writer, GCDA_WORD), word);
}

void gcda_write_counter(struct gcda_writer *writer, int64_t counter)
{
    gcda_store_counter(gcda_extend(writer, GCDA_COUNTER), counter, writer->header.big_endian);
}

void gcda_writer_start(struct gcda_writer *writer, const struct gcda_header *header,
                       struct gmon_scaler *scaler)
{
    *writer = (struct gcda_writer){.header = *header, .scaler = scaler};
    gcda_write_word(writer, GCDA_MAGIC);
    gcda_write_word(writer, header->version);
    gcda_write_word(writer, header->stamp);
    if (gcda_is_modern(header))
        gcda_write_word(writer, header->checksum);
}

static uint32_t length_of(const struct gcda_writer *writer, size_t size)
{
    return (uint32_t)(gcda_is_modern(&writer->header) ? size : size / GCDA_WORD);
}

void gcda_begin_record(struct gcda_writer *writer, uint32_t tag)
{
    gcda_write_word(writer, tag);
    gcda_extend(writer, GCDA_WORD);
    writer->payload = writer->size;
}

void gcda_end_record(struct gcda_writer *writer)
{
    store_word(writer, writer->data + writer->payload - GCDA_WORD,
               length_of(writer, writer->size - writer->payload));
}

void gcda_write_zeros(struct gcda_writer *writer, uint32_t tag, size_t count)
{
    gcda_write_word(writer, tag);
    gcda_write_word(writer, -length_of(writer, count * GCDA_COUNTER));
}
