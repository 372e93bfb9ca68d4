/* Reads the encodings that DWARF and .eh_frame share. A read past the end gives zero and leaves the
 * cursor at the end, so a loop over damaged data stops without a check after each read. */
#ifndef ANALYZER_SYMBOLS_BYTE_READER_H
#define ANALYZER_SYMBOLS_BYTE_READER_H

#include "gmon/base/cursor.h"

/* Steps over `size` bytes and returns where they start, or NULL if fewer are left. */
static inline const uint8_t *read_bytes(struct gmon_cursor *bytes, uint64_t size)
{
    bool fits = size <= gmon_cursor_left(bytes);
    const uint8_t *start = fits ? bytes->data + bytes->pos : NULL;
    bytes->pos = fits ? bytes->pos + size : bytes->size;
    return start;
}

static inline uint64_t read_uint(struct gmon_cursor *bytes, uint64_t size)
{
    const uint8_t *start = read_bytes(bytes, size);
    return start ? gmon_load_uint(start, size, bytes->big_endian) : 0;
}

static inline uint64_t read_leb128(struct gmon_cursor *bytes, bool is_signed)
{
    uint64_t value = 0, byte;
    unsigned shift = 0;
    do {
        byte = read_uint(bytes, 1);
        value |= shift < 64 ? (byte & 0x7f) << shift : 0;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

/* Extends the sign of a value that has `width` bits, from 1 to 64. */
static inline uint64_t sign_extend(uint64_t value, unsigned width)
{
    uint64_t sign = UINT64_C(1) << (width - 1) % 64;
    return (value ^ sign) - sign;
}

#endif
