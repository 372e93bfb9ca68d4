/* The durations of one region that firmware timed, and the figures that they give. */
#ifndef GMON_MODEL_TIMING_H
#define GMON_MODEL_TIMING_H

#include "gmon/model/profile.h"

/* Adds `count` runs to a bucket. */
void gmon_timing_add_to_bucket(struct gmon_timing *timing, uint32_t bucket, uint64_t count);

/* All are in seconds. The 99th percentile is the shortest time that at least 99% of the runs kept
 * to. It lies between its two bounds, which may be equal. */
struct gmon_timing_figures {
    double mean, percentile_low, percentile_high, longest;
};

struct gmon_timing_figures gmon_timing_figures(const struct gmon_timing *timing);

/* Returns a new array of pointers to the profile's timings, the longest maximum first. */
GPtrArray *gmon_timings_by_longest(const struct gmon_profile *profile);

#endif
