/* Writes the model as a gmon.out. */
#ifndef GMON_SAVE_H
#define GMON_SAVE_H

#include "gmon/write/save_samples.h"

#include <stdio.h>

enum gmon_layout {
    GMON_LAYOUT_WHOLE, /* standard records, and carriers for whatever those cannot say */
    GMON_LAYOUT_PLAIN, /* standard records alone: the executable's arcs and samples */
    GMON_LAYOUT_BSD,
    GMON_LAYOUT_BSD44,
};

struct gmon_write_options {
    enum gmon_layout layout;
    enum gmon_histogram_policy histograms;
    GPtrArray *notices; /* may be NULL */
};

/* Fails, before writing anything, if the options leave no way to hold a count. */
bool gmon_write(const struct gmon_profile *profile, struct gmon_write_options options, FILE *out,
                GError **error);
/* gmon_write() through gmon_output_save(). */
bool gmon_save(const struct gmon_profile *profile, struct gmon_write_options options,
               const char *path, GError **error);

#endif
