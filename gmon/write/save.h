/* Writes the model as a gmon.out. */
#ifndef GMON_SAVE_H
#define GMON_SAVE_H

#include "gmon/model/profile.h"

#include <stdio.h>

enum gmon_layout {
    GMON_LAYOUT_WHOLE, /* standard records, and carriers for whatever those cannot say */
    GMON_LAYOUT_PLAIN, /* standard records alone: the executable's arcs and samples */
    GMON_LAYOUT_BSD,
    GMON_LAYOUT_BSD44,
};

/* Fails, before writing anything, if a layout without carriers cannot hold a count. */
bool gmon_write(const struct gmon_profile *profile, enum gmon_layout layout, FILE *out,
                GError **error);

/* gmon_write() through gmon_output_save(). */
bool gmon_save(const struct gmon_profile *profile, enum gmon_layout layout, const char *path,
               GError **error);

#endif
