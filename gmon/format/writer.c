#include "gmon/format/writer.h"

enum { ADLER_MODULUS = 65521, MAX_ARC_RECORD = 21 };

uint8_t *arcprof_store_uint(uint8_t *out, arcprof_value value, size_t size, bool big_endian)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        out[big_endian ? size - 1 - i : i] = (uint8_t)value;
    return out + size;
}

void arcprof_write_uint(struct arcprof_writer *writer, arcprof_value value, size_t size)
{
    uint8_t bytes[sizeof(uint64_t)];
    arcprof_store_uint(bytes, value, size, ARCPROF_WRITER_TARGET(writer).big_endian);
    writer->sink(writer->context, bytes, size);
}

void arcprof_write_header(struct arcprof_writer *writer)
{
    writer->sink(writer->context, GMON_MAGIC, 4);
    arcprof_write_uint(writer, GMON_VERSION, 4);
    for (int spare = 0; spare < 3; spare++)
        arcprof_write_uint(writer, 0, 4);
}

static uint8_t *start_arc(struct gmon_target target, uint8_t *record, arcprof_value caller)
{
    *record = GMON_TAG_ARC;
    return arcprof_store_uint(record + 1, caller, target.word_size, target.big_endian);
}

void arcprof_write_arc(struct arcprof_writer *writer, arcprof_value caller, arcprof_value callee,
                       arcprof_value count)
{
    struct gmon_target target = ARCPROF_WRITER_TARGET(writer);
    uint8_t record[MAX_ARC_RECORD];
    uint8_t *field = start_arc(target, record, caller - (caller == gmon_carrier_caller(target)));
    field = arcprof_store_uint(field, callee, target.word_size, target.big_endian);
    const arcprof_value most =
        sizeof count == 8 ? (arcprof_value)ARCPROF_MAX_ARC_COUNT : UINT32_MAX;
    if (count > most)
        count = most;
    do {
        /* Eclipse reads a count as signed. */
        uint32_t part = count > INT32_MAX ? INT32_MAX : (uint32_t)count;
        uint8_t *end = arcprof_store_uint(field, part, 4, target.big_endian);
        writer->sink(writer->context, record, (size_t)(end - record));
        count -= part;
    } while (count > 0);
}

void arcprof_write_histogram_head(struct arcprof_writer *writer, arcprof_value low,
                                  arcprof_value high, uint32_t bin_count, uint32_t rate,
                                  const char *unit)
{
    arcprof_write_uint(writer, GMON_TAG_HISTOGRAM, 1);
    arcprof_write_uint(writer, low, ARCPROF_WRITER_TARGET(writer).word_size);
    arcprof_write_uint(writer, high, ARCPROF_WRITER_TARGET(writer).word_size);
    arcprof_write_uint(writer, bin_count, 4);
    arcprof_write_uint(writer, rate, 4);
    writer->sink(writer->context, unit ? unit : "seconds\0\0\0\0\0\0\0\0s", GMON_UNIT_SIZE + 1);
}

static void write_carrier(struct arcprof_writer *writer)
{
    struct gmon_target target = ARCPROF_WRITER_TARGET(writer);
    uint8_t record[MAX_ARC_RECORD];
    uint8_t *field = start_arc(target, record, (arcprof_value)gmon_carrier_caller(target));
    const uint8_t *payload = writer->pending;
    for (unsigned i = 0; i < target.word_size + 4u; i++)
        *field++ = gmon_carrier_skips(target, i) ? 0 : *payload++;
    writer->sink(writer->context, record, (size_t)(field - record));
    writer->pending_size = 0;
}

/* Subtracts, since the smallest processors cannot divide. */
static uint32_t adler_add(uint32_t sum, uint32_t term)
{
    sum += term;
    return sum >= ADLER_MODULUS ? sum - ADLER_MODULUS : sum;
}

void arcprof_stream_bytes(struct arcprof_writer *writer, const void *bytes, size_t size)
{
    unsigned payload_size = gmon_carrier_payload_size(ARCPROF_WRITER_TARGET(writer));
    for (const uint8_t *byte = bytes; size > 0; size--, byte++) {
        writer->adler_low = adler_add(writer->adler_low, *byte);
        writer->adler_high = adler_add(writer->adler_high, writer->adler_low);
        writer->pending[writer->pending_size++] = *byte;
        if (writer->pending_size == payload_size)
            write_carrier(writer);
    }
}

void arcprof_stream_uint(struct arcprof_writer *writer, arcprof_value value, size_t size)
{
    uint8_t bytes[sizeof(uint64_t)];
    arcprof_store_uint(bytes, value, size, ARCPROF_WRITER_TARGET(writer).big_endian);
    arcprof_stream_bytes(writer, bytes, size);
}

void arcprof_stream_begin(struct arcprof_writer *writer, unsigned flags)
{
    writer->pending_size = 0;
    writer->adler_low = 1;
    writer->adler_high = 0;
    arcprof_stream_bytes(writer, GMON_STREAM_MAGIC, 4);
    arcprof_stream_uint(writer, ARCPROF_FORMAT_VERSION, 1);
    arcprof_stream_uint(writer, flags, 1);
    arcprof_stream_uint(writer, 0, GMON_STREAM_HEADER_SIZE - 6);
}

void arcprof_stream_end(struct arcprof_writer *writer)
{
    arcprof_stream_uint(writer, GMON_STREAM_END_SIZE, 4);
    arcprof_stream_uint(writer, ARCPROF_BLOCK_CHECKSUM, 2);
    arcprof_stream_uint(writer, 0, 2);
    arcprof_stream_uint(writer, writer->adler_high << 16 | writer->adler_low, 4);
    while (writer->pending_size > 0)
        arcprof_stream_uint(writer, 0, 1);
}
