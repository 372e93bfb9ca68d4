/* A gmon.out inside a console log or a flash partition. */
#include "gmon/read/formats.h"

bool gmon_read_embedded(struct gmon_profile *profile, const struct gmon_input *wrapper,
                        struct gmon_cursor bytes, GError **error)
{
    bytes.big_endian = wrapper->options->target.big_endian;
    struct gmon_input input = {bytes, wrapper->options, wrapper->notices, NULL};
    if (gmon_is_tagged(&input))
        return gmon_read_tagged(profile, &input, error);
    if (gmon_is_bsd44(&input))
        return gmon_read_bsd(profile, &input, error);
    return gmon_cursor_fail(&bytes, 0, GMON_ERROR_INPUT, error,
                            "the dump does not start with a gmon.out header");
}
