/* The recorder's units of time. The kernel counts in nanoseconds, and GLib in microseconds. */
#ifndef ANALYZER_RECORD_CLOCK_H
#define ANALYZER_RECORD_CLOCK_H

#include "gmon/model/profile.h"

#include <glib.h>
#include <stdint.h>
#include <time.h>

enum { NS_PER_US = 1000, NS_PER_SECOND = 1000000000 };

static inline double frame_ns(const struct gmon_profile *profile, const struct gmon_frame *frame)
{
    return (double)frame->weight * NS_PER_SECOND / GMON_THREAD(profile, frame->thread)->rate;
}

static inline int64_t timespec_ns(struct timespec time)
{
    return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static inline struct timespec timespec_of_us(gint64 us)
{
    return (struct timespec){.tv_sec = (time_t)(us / G_USEC_PER_SEC),
                             .tv_nsec = (long)(us % G_USEC_PER_SEC * NS_PER_US)};
}

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return timespec_ns(time);
}

#endif
