/* Reads a profile in any form, telling the form from the bytes. */
#ifndef GMON_READ_READ_H
#define GMON_READ_READ_H

#include "gmon/model/profile.h"
#include "gmon/read/options.h"

/* Fills `profile`, which must be new or reset. After a GMON_ERROR_CUT it holds what came before the
 * cut and is marked partial; after any other error it is only fit to be freed. */
bool gmon_read_file(struct gmon_profile *profile, const char *path,
                    const struct gmon_read_options *options, GPtrArray *notices, GError **error);
bool gmon_read_bytes(struct gmon_profile *profile, const char *path, const uint8_t *data,
                     size_t size, const struct gmon_read_options *options, GPtrArray *notices,
                     GError **error);

/* Reads two files, in either order, as one run: a console log, and a dump of the firmware's memory
 * from where that log ends. If they are anything else, it returns false without an error and leaves
 * the profile as it was. */
bool gmon_read_pair(struct gmon_profile *profile, const char *const paths[2],
                    const struct gmon_read_options *options, GPtrArray *notices, GError **error);

#endif
