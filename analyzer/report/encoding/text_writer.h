/* Buffered text, with numbers exactly as printf() writes them in the C locale, several times
 * faster. A width pads with spaces on the left, or on the right if it is negative, and never cuts.
 */
#ifndef ANALYZER_REPORT_ENCODING_TEXT_WRITER_H
#define ANALYZER_REPORT_ENCODING_TEXT_WRITER_H

#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct text_writer {
    FILE *stream;
    uint64_t flushed;
    size_t used;
    char buffer[1 << 16];
};

/* Borrows the stream, whose errors are left for its owner to find. */
struct text_writer *text_writer_new(FILE *stream);
/* Writes what is still buffered. */
void text_writer_free(struct text_writer *out);
typedef struct text_writer TextWriter; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextWriter, text_writer_free)

/* How many bytes have been given to the writer. */
static inline uint64_t text_position(const struct text_writer *out)
{
    return out->flushed + out->used;
}

/* The slow half of text_bytes(). */
void text_overflow(struct text_writer *out, const char *bytes, size_t size);

static inline void text_bytes(struct text_writer *out, const char *bytes, size_t size)
{
    if (size > sizeof out->buffer - out->used) {
        text_overflow(out, bytes, size);
        return;
    }
    memcpy(out->buffer + out->used, bytes, size);
    out->used += size;
}

static inline void text_string(struct text_writer *out, const char *string)
{
    text_bytes(out, string, strlen(string));
}

static inline void text_char(struct text_writer *out, char character)
{
    text_bytes(out, &character, 1);
}

/* The characters that text_uint() needs for `value`. */
static inline int digit_count(uint64_t value)
{
    int count = 1;
    for (; value >= 10; value /= 10)
        count++;
    return count;
}

/* None if `count` is not positive. */
void text_spaces(struct text_writer *out, int64_t count);
/* "%*lu" */
void text_uint(struct text_writer *out, uint64_t value, int width);
/* "%lx" */
void text_hex(struct text_writer *out, uint64_t value);
/* "%*.*f", with up to 20 decimals; fast up to 3. */
void text_fixed(struct text_writer *out, double value, int width, int decimals);
/* For headings; no faster than printf(). */
void text_printf(struct text_writer *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
