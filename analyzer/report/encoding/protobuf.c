#include "analyzer/report/encoding/protobuf.h"

#define LENGTH_PREFIXED 2
#define CHUNK_SIZE (1 << 16)
#define GZIP_WRAPPER 16
#define MEMORY_LEVEL 8
#define LONGEST_VARINT 10

struct protobuf *protobuf_new(FILE *stream, GError **error)
{
    struct protobuf *out = g_new0(struct protobuf, 1);
    if (deflateInit2(&out->gzip, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        g_free(out);
        gmon_fail(error, GMON_ERROR_INPUT, "there is not enough memory to start compressing");
        return NULL;
    }
    out->pending = g_string_new(NULL);
    out->stream = stream;
    return out;
}

static void compress_pending(struct protobuf *out, int flush)
{
    out->gzip.next_in = (Bytef *)out->pending->str;
    out->gzip.avail_in = (uInt)out->pending->len;
    do {
        Bytef compressed[CHUNK_SIZE];
        out->gzip.next_out = compressed;
        out->gzip.avail_out = sizeof compressed;
        deflate(&out->gzip, flush);
        fwrite(compressed, 1, sizeof compressed - out->gzip.avail_out, out->stream);
    } while (out->gzip.avail_out == 0);
    g_string_truncate(out->pending, 0);
}

void protobuf_free(struct protobuf *out)
{
    compress_pending(out, Z_FINISH);
    deflateEnd(&out->gzip);
    g_string_free(out->pending, true);
    g_free(out);
}

/* Returns where the number ends. */
static char *put_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

void protobuf_varint(struct protobuf *out, uint64_t value)
{
    char bytes[LONGEST_VARINT];
    const char *end = put_varint(bytes, value);
    for (const char *at = bytes; at < end; at++)
        g_string_append_c(out->pending, *at);
}

size_t protobuf_open(struct protobuf *out, unsigned field)
{
    protobuf_varint(out, field << 3 | LENGTH_PREFIXED);
    protobuf_varint(out, 0); /* most lengths fit in this one byte */
    out->open_fields++;
    return out->pending->len;
}

void protobuf_close(struct protobuf *out, size_t start)
{
    size_t length = out->pending->len - start, at = start - 1;
    for (; length >= 0x80; length >>= 7)
        g_string_insert_c(out->pending, (gssize)at++, (char)(length | 0x80));
    out->pending->str[at] = (char)length;
    if (--out->open_fields == 0 && out->pending->len >= CHUNK_SIZE)
        compress_pending(out, Z_NO_FLUSH);
}

void protobuf_packed(struct protobuf *out, unsigned field, const uint32_t *values, size_t count)
{
    size_t start = protobuf_open(out, field);
    char *at = g_string_set_size(out->pending, start + count * LONGEST_VARINT)->str + start;
    for (size_t i = 0; i < count; i++)
        at = put_varint(at, values[i]);
    g_string_truncate(out->pending, (size_t)(at - out->pending->str));
    protobuf_close(out, start);
}

void protobuf_string(struct protobuf *out, unsigned field, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    size_t start = protobuf_open(out, field);
    g_string_append(out->pending, valid);
    protobuf_close(out, start);
}
