/* What a growing profile gained since it was last read. */
#ifndef GMON_COMBINE_INTERVAL_H
#define GMON_COMBINE_INTERVAL_H

#include "gmon/model/profile.h"

/* The counts of the profile that was read last. */
struct gmon_interval;

struct gmon_interval *gmon_interval_new(void);
void gmon_interval_free(struct gmon_interval *interval);
typedef struct gmon_interval GmonInterval; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GmonInterval, gmon_interval_free)

enum gmon_growth {
    GMON_NEW_RUN, /* it is the first profile, or its counts started again; it is left whole */
    GMON_GREW,
    GMON_UNCHANGED,
};

/* Takes the samples, calls and times of the last profile out of `profile`, and remembers what
 * `profile` held before that. */
enum gmon_growth gmon_interval_take(struct gmon_interval *interval, struct gmon_profile *profile,
                                    GPtrArray *notices);

#endif
