/* PLACEHOLDER */
#include "analyzer/symbols/object.h"

bool object_is_lout(const struct gmon_cursor *file)
{
    (void)file;
    return false;
}

bool object_read_lout(struct object *object, struct gmon_cursor *file, GError **error)
{
    (void)object;
    return gmon_fail(error, GMON_ERROR_FORMAT, "%s: not built yet", file->path);
}
