/* PLACEHOLDER */
#include "gmon/read/formats.h"

bool gmon_is_espressif(const struct gmon_input *input)
{
    (void)input;
    return false;
}

bool gmon_read_espressif(struct gmon_profile *profile, struct gmon_input *input, GError **error)
{
    (void)profile;
    return gmon_fail(error, GMON_ERROR_FORMAT, "%s: not built yet", input->cursor.path);
}
