#include "analyzer/report/encoding/text_writer.h"

#include <float.h>
#include <math.h>

#define SIGNIFICAND_BITS 52
#define EXPONENT_BIAS 1075 /* for a significand read as an integer */
#define FAST_DECIMALS 3    /* 2^53 * 10^3 still fits in 63 bits */
#define NUMBER_SIZE 24

static void text_flush(struct text_writer *out)
{
    fwrite(out->buffer, 1, out->used, out->stream);
    out->flushed += out->used;
    out->used = 0;
}

struct text_writer *text_writer_new(FILE *stream)
{
    struct text_writer *out = g_new(struct text_writer, 1);
    out->stream = stream;
    out->flushed = out->used = 0;
    return out;
}

void text_writer_free(struct text_writer *out)
{
    text_flush(out);
    g_free(out);
}

void text_overflow(struct text_writer *out, const char *bytes, size_t size)
{
    text_flush(out);
    fwrite(bytes, 1, size, out->stream);
    out->flushed += size;
}

void text_spaces(struct text_writer *out, int64_t count)
{
    /* Copying a constant size is two stores, where memset() is a call. */
    enum { STEP = 32 };
    for (; count > 0; count -= STEP) {
        if (sizeof out->buffer - out->used < STEP)
            text_flush(out);
        memset(out->buffer + out->used, ' ', STEP);
        out->used += (size_t)MIN(count, STEP);
    }
}

static void write_padded(struct text_writer *out, const char *start, const char *end, int width)
{
    text_spaces(out, width - (end - start));
    text_bytes(out, start, (size_t)(end - start));
    text_spaces(out, -width - (end - start));
}

/* Fills the bytes before `end`, and returns the first of them. */
static inline char *put_digits(char *end, uint64_t value, unsigned base)
{
    do {
        *--end = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    return end;
}

void text_uint(struct text_writer *out, uint64_t value, int width)
{
    char number[NUMBER_SIZE], *end = number + sizeof number;
    write_padded(out, put_digits(end, value, 10), end, width);
}

void text_hex(struct text_writer *out, uint64_t value)
{
    char number[NUMBER_SIZE], *end = number + sizeof number;
    write_padded(out, put_digits(end, value, 16), end, 0);
}

/* `magnitude` * 10^decimals, rounded to the nearest integer and to the even one on a tie. Integer
 * arithmetic keeps it exact, where a floating-point product would round twice. */
static uint64_t scale_exactly(double magnitude, int decimals)
{
    static const unsigned powers[FAST_DECIMALS + 1] = {1, 10, 100, 1000};
    uint64_t bits, hidden_bit = UINT64_C(1) << SIGNIFICAND_BITS;
    memcpy(&bits, &magnitude, sizeof bits);
    uint64_t shift = EXPONENT_BIAS - (bits >> SIGNIFICAND_BITS);
    if (shift >= 64)
        return 0;
    uint64_t product = ((bits & (hidden_bit - 1)) | hidden_bit) * powers[decimals];
    uint64_t whole = product >> shift, rest = product - (whole << shift);
    uint64_t half = UINT64_C(1) << (shift - 1);
    return whole + (rest > half || (rest == half && whole % 2));
}

static void write_fixed_slowly(struct text_writer *out, double value, int width, int decimals)
{
    char format[NUMBER_SIZE], number[DBL_MAX_10_EXP + NUMBER_SIZE];
    snprintf(format, sizeof format, "%%.%df", decimals);
    g_ascii_formatd(number, sizeof number, format, value);
    write_padded(out, number, number + strlen(number), width);
}

void text_fixed(struct text_writer *out, double value, int width, int decimals)
{
    if (decimals > FAST_DECIMALS || !(fabs(value) < 0x1p52)) {
        write_fixed_slowly(out, value, width, decimals);
        return;
    }
    char number[NUMBER_SIZE], *end = number + sizeof number, *start = end;
    uint64_t scaled = scale_exactly(fabs(value), decimals);
    for (int i = 0; i < decimals; i++, scaled /= 10)
        *--start = (char)('0' + scaled % 10);
    if (decimals > 0)
        *--start = '.';
    start = put_digits(start, scaled, 10);
    if (signbit(value))
        *--start = '-';
    write_padded(out, start, end, width);
}

void text_printf(struct text_writer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    text_string(out, text);
}
