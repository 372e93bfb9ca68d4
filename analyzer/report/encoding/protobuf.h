/* Streams one gzipped protocol buffer: varints and length-prefixed fields, which is all that
 * pprof's format uses. Field numbers are below 16. */
#ifndef ANALYZER_REPORT_ENCODING_PROTOBUF_H
#define ANALYZER_REPORT_ENCODING_PROTOBUF_H

#include "gmon/base/error.h"

#include <stdio.h>
#include <zlib.h>

struct protobuf {
    GString *pending;
    unsigned open_fields;
    z_stream gzip;
    FILE *stream;
};

/* Borrows the stream, whose errors are left for its owner to find. */
struct protobuf *protobuf_new(FILE *stream, GError **error);
/* Ends the message. */
void protobuf_free(struct protobuf *out);

/* A bare number, as in a packed list. */
void protobuf_varint(struct protobuf *out, uint64_t value);

/* Writes nothing for 0, which is every field's default. */
static inline void protobuf_uint(struct protobuf *out, unsigned field, uint64_t value)
{
    if (value) {
        protobuf_varint(out, field << 3);
        protobuf_varint(out, value);
    }
}

/* Starts a nested message or a packed list; protobuf_close() needs the result. */
size_t protobuf_open(struct protobuf *out, unsigned field);
void protobuf_close(struct protobuf *out, size_t start);

void protobuf_packed(struct protobuf *out, unsigned field, const uint32_t *values, size_t count);

/* Bytes that are not UTF-8 become U+FFFD. */
void protobuf_string(struct protobuf *out, unsigned field, const char *text);

#endif
