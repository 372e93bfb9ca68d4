/* The flash partition of Espressif's gprof component: a u32 length, 12 reserved bytes, a gmon.out,
 * and erased flash. */
#include "gmon/read/formats.h"

enum { PREFIX_SIZE = 16, ERASED = 0xFF, SECTOR_SIZE = 4096 };

static bool is_erased(const struct gmon_cursor *cursor)
{
    return cursor->size % SECTOR_SIZE == 0 && cursor->data[0] == ERASED &&
           memcmp(cursor->data, cursor->data + 1, cursor->size - 1) == 0;
}

bool gmon_is_espressif(const struct gmon_input *input)
{
    const struct gmon_cursor *cursor = &input->cursor;
    if (cursor->size < PREFIX_SIZE + GMON_HEADER_SIZE)
        return false;
    const uint8_t *header = cursor->data + PREFIX_SIZE;
    return (memcmp(header, GMON_MAGIC, 4) == 0 &&
            gmon_load_uint(header + 4, 4, false) == GMON_VERSION) ||
           is_erased(cursor);
}

bool gmon_read_espressif(struct gmon_profile *profile, struct gmon_input *input, GError **error)
{
    const struct gmon_cursor *cursor = &input->cursor;
    uint64_t length = gmon_load_uint(cursor->data, 4, false);
    size_t left = cursor->size - PREFIX_SIZE;
    if (length == UINT32_MAX)
        return gmon_cursor_fail(cursor, 0, GMON_ERROR_INPUT, error,
                                "erased flash; let the firmware finish saving its profile, and "
                                "read the partition again");
    if (length < GMON_HEADER_SIZE || length > left)
        return gmon_cursor_fail(cursor, 0, GMON_ERROR_INPUT, error,
                                "the partition announces %" G_GUINT64_FORMAT
                                " bytes and has %zu; read all of it from flash again",
                                length, left);
    g_autofree char *name =
        g_strdup_printf("%s, after its %d-byte prefix", cursor->path, PREFIX_SIZE);
    struct gmon_cursor bytes = {.path = name, .data = cursor->data + PREFIX_SIZE, .size = length};
    bool read = gmon_read_embedded(profile, input, bytes, error);
    profile->source.format = "Espressif partition";
    return read;
}
