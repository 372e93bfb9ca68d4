#include "gmon/read/frame.h"

#include <string.h>
#include <zlib.h>

enum { STORED_HEAD = offsetof(struct frame_digits, values) };

size_t frame_digit_run(const char *text)
{
    size_t size = 0;
    while (gmon_frame_digit_value(text[size]) >= 0)
        size++;
    return size;
}

static bool has_right_checksum(char kind, const char *text, size_t size)
{
    uLong crc =
        crc32(crc32(0, (const Bytef *)&kind, 1), (const Bytef *)text + GMON_FRAME_CHECK_DIGITS,
              (uInt)(size - GMON_FRAME_CHECK_DIGITS));
    for (size_t i = 0; i < GMON_FRAME_CHECK_DIGITS; i++, crc >>= 6)
        if (text[i] != gmon_frame_digit(crc & 63))
            return false;
    return true;
}

/* Reads the number at digit `*at` and steps over it. gmon/format/frame_format.h explains `base`. */
static inline bool next_number(const struct frame_digits *digits, size_t *at, uint64_t *base,
                               uint64_t *number)
{
    if (*at == digits->size)
        return false;
    unsigned digit = digits->values[(*at)++];
    bool relative = digit & GMON_FRAME_RELATIVE;
    uint64_t value = digit >> 1 & 15;
    for (unsigned shift = 4; digit & GMON_FRAME_MORE; shift += 5) {
        if (*at == digits->size || shift >= 64)
            return false;
        digit = digits->values[(*at)++];
        value |= (uint64_t)(digit & 31) << shift;
    }
    if (relative)
        value = value & 1 ? *base - value / 2 : *base + value / 2;
    if (relative || value > *base)
        *base = value;
    *number = value;
    return true;
}

static bool next_field(const struct frame_digits *digits, size_t *at, uint32_t *field)
{
    uint64_t base = 0, value = 0;
    bool read = next_number(digits, at, &base, &value);
    *field = (uint32_t)value;
    return read && value <= UINT32_MAX;
}

static bool sum_calls(struct log_frame *frame)
{
    frame->calls_before = (uint64_t)frame->dump << 32 | frame->number;
    uint64_t end = frame->calls_before;
    for (size_t i = 2; i < frame->count; i += 3)
        if (frame->numbers[i] == 0 || __builtin_add_overflow(end, frame->numbers[i], &end))
            return false;
    frame->calls = end - frame->calls_before;
    return frame->count > 0 && frame->count % 3 == 0;
}

static bool fits_in_an_arena(const struct log_frame *frame)
{
    if (frame->entry_words == 0 || frame->entry_words > GMON_FRAME_MAX_ENTRY_WORDS ||
        frame->count % (frame->entry_words + 1) != 1)
        return false;
    uint64_t entries = frame->count / (frame->entry_words + 1);
    for (size_t i = 0; i < frame->count; i++)
        if (frame->numbers[i] > UINT32_MAX)
            return false;
    for (size_t skip = 0; skip < frame->count; skip += frame->entry_words + 1)
        entries += frame->numbers[skip];
    return entries <= GMON_FRAME_MAX_ENTRIES &&
           frame->offset + entries * frame->entry_words <= GMON_FRAME_MAX_WORDS;
}

static bool decode(struct log_frame *frame, const struct frame_digits *digits)
{
    size_t at = 0;
    frame->kind = digits->kind;
    bool has_place = frame->kind == GMON_FRAME_HEADS || frame->kind == GMON_FRAME_ENTRIES;
    if (!next_field(digits, &at, &frame->dump) || !next_field(digits, &at, &frame->number) ||
        (has_place && (!next_field(digits, &at, &frame->offset) ||
                       !next_field(digits, &at, &frame->entry_words))))
        return false;
    uint64_t base = 0;
    size_t count = 0;
    while (at < digits->size)
        if (!next_number(digits, &at, &base, &frame->numbers[count++]))
            return false;
    frame->count = count;
    if (has_place)
        return fits_in_an_arena(frame);
    return frame->kind == GMON_FRAME_CALLS ? sum_calls(frame)
                                           : frame->kind == GMON_FRAME_END && frame->count == 1;
}

bool frame_parse(struct log_frame *frame, struct frame_digits *digits, char kind, const char *text,
                 size_t size)
{
    if (size <= GMON_FRAME_CHECK_DIGITS || size > GMON_FRAME_MAX_LINE ||
        !has_right_checksum(kind, text, size))
        return false;
    size -= GMON_FRAME_CHECK_DIGITS;
    digits->kind = (uint8_t)kind;
    digits->size = (uint8_t)size;
    for (size_t i = 0; i < size; i++) {
        int digit = gmon_frame_digit_value(text[GMON_FRAME_CHECK_DIGITS + i]);
        if (digit < 0)
            return false;
        digits->values[i] = (uint8_t)digit;
    }
    return decode(frame, digits);
}

void frame_store(GByteArray *store, const struct frame_digits *digits)
{
    g_byte_array_append(store, (const uint8_t *)digits, STORED_HEAD + digits->size);
}

bool frame_load(struct log_frame *frame, const GByteArray *store, guint *position, guint end)
{
    if (*position >= end)
        return false;
    struct frame_digits digits;
    memcpy(&digits, store->data + *position, STORED_HEAD);
    memcpy(digits.values, store->data + *position + STORED_HEAD, digits.size);
    *position += STORED_HEAD + digits.size;
    return decode(frame, &digits);
}
