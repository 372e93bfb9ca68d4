/* Reads integers from an image of a file, in the target's byte order. Every parser's bytes pass
 * through here. A failed read sets a GMON_ERROR_CUT that names the file and the byte, and does not
 * move. A cursor borrows `path` and `data`. */
#ifndef GMON_CURSOR_H
#define GMON_CURSOR_H

#include "gmon/base/error.h"

#include <string.h>

struct gmon_cursor {
    const char *path;
    const uint8_t *data;
    size_t size, pos;
    bool big_endian;
};

/* Returns the integer of 1 to 8 bytes at `bytes`. The caller has checked the bounds. */
static inline uint64_t gmon_load_uint(const uint8_t *bytes, size_t size, bool big_endian)
{
    if (size == 8) {
        uint64_t word;
        memcpy(&word, bytes, sizeof word);
        return big_endian ? GUINT64_FROM_BE(word) : GUINT64_FROM_LE(word);
    }
    if (size == 4) {
        uint32_t word;
        memcpy(&word, bytes, sizeof word);
        return big_endian ? GUINT32_FROM_BE(word) : GUINT32_FROM_LE(word);
    }
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

static inline size_t gmon_cursor_left(const struct gmon_cursor *cursor)
{
    return cursor->size - cursor->pos;
}

/* Sets "PATH: byte OFFSET: MESSAGE" and returns false. */
bool gmon_cursor_fail(const struct gmon_cursor *cursor, size_t offset, enum gmon_error_code code,
                      GError **error, const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Steps over `count` items of `size` bytes and returns where they start, or NULL. */
const uint8_t *gmon_cursor_take(struct gmon_cursor *cursor, uint64_t count, size_t size,
                                const char *what, GError **error);
bool gmon_cursor_uint(struct gmon_cursor *cursor, size_t size, const char *what, uint64_t *value,
                      GError **error);
bool gmon_cursor_seek(struct gmon_cursor *cursor, uint64_t offset, const char *what,
                      GError **error);

#endif
