#include "gmon/base/cursor.h"

#include <inttypes.h>

bool gmon_cursor_fail(const struct gmon_cursor *cursor, size_t offset, enum gmon_error_code code,
                      GError **error, const char *format, ...)
{
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return gmon_fail(error, code, "%s: byte %zu: %s", cursor->path, offset, cause);
}

const uint8_t *gmon_cursor_take(struct gmon_cursor *cursor, uint64_t count, size_t size,
                                const char *what, GError **error)
{
    uint64_t needed;
    if (__builtin_mul_overflow(count, size, &needed))
        needed = UINT64_MAX;
    if (needed > gmon_cursor_left(cursor)) {
        gmon_cursor_fail(cursor, cursor->pos, GMON_ERROR_CUT, error,
                         "%s needs %" PRIu64 " bytes, %zu left; the file is cut short", what,
                         needed, gmon_cursor_left(cursor));
        return NULL;
    }
    const uint8_t *start = cursor->data + cursor->pos;
    cursor->pos += needed;
    return start;
}

bool gmon_cursor_uint(struct gmon_cursor *cursor, size_t size, const char *what, uint64_t *value,
                      GError **error)
{
    const uint8_t *bytes = gmon_cursor_take(cursor, 1, size, what, error);
    *value = bytes ? gmon_load_uint(bytes, size, cursor->big_endian) : 0;
    return bytes != NULL;
}

bool gmon_cursor_seek(struct gmon_cursor *cursor, uint64_t offset, const char *what, GError **error)
{
    if (offset > cursor->size)
        return gmon_cursor_fail(cursor, cursor->size, GMON_ERROR_CUT, error,
                                "%s should start at byte %" PRIu64 "; the file is cut short", what,
                                offset);
    cursor->pos = offset;
    return true;
}
