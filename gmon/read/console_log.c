/* PLACEHOLDER */
#include "gmon/read/formats.h"

bool gmon_is_console_log(const struct gmon_input *input)
{
    (void)input;
    return false;
}

bool gmon_read_console_log(struct gmon_profile *profile, struct gmon_input *input, GError **error)
{
    (void)profile;
    return gmon_fail(error, GMON_ERROR_FORMAT, "%s: not built yet", input->cursor.path);
}

bool gmon_console_log_is_complete(const uint8_t *data, size_t size, size_t fresh)
{
    (void)data, (void)size, (void)fresh;
    return false;
}
