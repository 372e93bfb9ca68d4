/* Whether a profile can be added to, or compared with, earlier ones. `path` names it in errors. */
#ifndef GMON_COMPATIBLE_H
#define GMON_COMPATIBLE_H

#include "gmon/model/profile.h"

bool gmon_check_same_unit(const struct gmon_profile *earlier, const struct gmon_profile *profile,
                          const char *path, GError **error);

/* Goes by the target, the build id and, for files that have none, the executable's name and the
 * extent of its code. */
bool gmon_check_same_build(const struct gmon_profile *earlier, const struct gmon_profile *profile,
                           const char *path, GError **error);

#endif
