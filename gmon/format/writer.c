#include "gmon/format/writer.h"

/* Firmware saves flash by calling a helper that the host is quicker to inline. */
#ifdef __linux__
#define ARCPROF_SMALL
#else
#define ARCPROF_SMALL __attribute__((noinline))
#endif

enum { ADLER_MODULUS = 65521, MAX_HISTOGRAM_FIELDS = 25 };

ARCPROF_SMALL uint8_t *arcprof_store_uint(uint8_t *out, arcprof_value value, size_t size,
                                          bool big_endian)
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
    _Static_assert(GMON_VERSION == 1, "the version is spelled out below");
    static const char little[GMON_HEADER_SIZE] = GMON_MAGIC "\1";
    static const char big[GMON_HEADER_SIZE] = GMON_MAGIC "\0\0\0\1";
    writer->sink(writer->context, ARCPROF_WRITER_TARGET(writer).big_endian ? big : little,
                 GMON_HEADER_SIZE);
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
    uint8_t record[ARCPROF_MAX_ARC_RECORD];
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
    struct gmon_target target = ARCPROF_WRITER_TARGET(writer);
    uint8_t record[MAX_HISTOGRAM_FIELDS];
    *record = GMON_TAG_HISTOGRAM;
    uint8_t *end = arcprof_store_uint(record + 1, low, target.word_size, target.big_endian);
    end = arcprof_store_uint(end, high, target.word_size, target.big_endian);
    end = arcprof_store_uint(end, bin_count, 4, target.big_endian);
    end = arcprof_store_uint(end, rate, 4, target.big_endian);
    writer->sink(writer->context, record, (size_t)(end - record));
    writer->sink(writer->context, unit, GMON_UNIT_SIZE + 1);
}

/* Adds modulo ADLER_MODULUS. It subtracts, because the smallest processors cannot divide. */
static uint16_t adler_add(uint32_t sum, uint32_t term)
{
    sum += term;
    return (uint16_t)(sum >= ADLER_MODULUS ? sum - ADLER_MODULUS : sum);
}

/* The offset of a carrier's payload, which follows its tag and its caller. */
static inline unsigned payload_offset(struct gmon_target target)
{
    return 1u + target.word_size + gmon_carrier_skips(target, 0);
}

void arcprof_stream_bytes(struct arcprof_writer *writer, const void *bytes, size_t size)
{
    struct gmon_target target = ARCPROF_WRITER_TARGET(writer);
    unsigned first_field = 1u + target.word_size, record_size = first_field + target.word_size + 4;
    for (const uint8_t *byte = bytes; size > 0; size--, byte++) {
        writer->adler_low = adler_add(writer->adler_low, *byte);
        writer->adler_high = adler_add(writer->adler_high, writer->adler_low);
        unsigned filled = writer->carrier_size;
        writer->carrier[filled++] = *byte;
        if (gmon_carrier_skips(target, filled - first_field))
            filled++;
        if (filled == record_size) {
            writer->sink(writer->context, writer->carrier, record_size);
            filled = payload_offset(target);
        }
        writer->carrier_size = (uint8_t)filled;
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
    struct gmon_target target = ARCPROF_WRITER_TARGET(writer);
    start_arc(target, writer->carrier, (arcprof_value)gmon_carrier_caller(target));
    writer->carrier_size = (uint8_t)payload_offset(target);
    writer->adler_low = 1;
    writer->adler_high = 0;
    const char start[] = {GMON_STREAM_MAGIC[0], GMON_STREAM_MAGIC[1],   GMON_STREAM_MAGIC[2],
                          GMON_STREAM_MAGIC[3], ARCPROF_FORMAT_VERSION, (char)flags};
    arcprof_stream_bytes(writer, start, sizeof start);
    arcprof_stream_uint(writer, 0, GMON_STREAM_HEADER_SIZE - sizeof start);
}

void arcprof_stream_end(struct arcprof_writer *writer)
{
    arcprof_stream_uint(writer, GMON_STREAM_END_SIZE, 4);
    /* The block's type, and then its flags of 0. */
    bool big_endian = ARCPROF_WRITER_TARGET(writer).big_endian;
    arcprof_stream_uint(writer, (uint32_t)ARCPROF_BLOCK_CHECKSUM << (big_endian ? 16 : 0), 4);
    arcprof_stream_uint(writer, (uint32_t)writer->adler_high << 16 | writer->adler_low, 4);
    while (writer->carrier_size > payload_offset(ARCPROF_WRITER_TARGET(writer)))
        arcprof_stream_uint(writer, 0, 1);
}
