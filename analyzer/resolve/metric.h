/* What samples measure, and one way to read them whether the profile holds stacks or bins. */
#ifndef ANALYZER_RESOLVE_METRIC_H
#define ANALYZER_RESOLVE_METRIC_H

#include "gmon/model/profile.h"

/* The three kinds of time that --time chooses from. Wall time is the sum of the other two. */
#define METRIC_CPU "cpu"
#define METRIC_WALL "wall"
#define METRIC_WAIT "wait"

/* True if the profile has METRIC_WALL and METRIC_WAIT, even if no thread waited. */
static inline bool profile_has_waits(const struct gmon_profile *profile)
{
    return profile->run.watched_ns > 0;
}

/* A report shows one metric. Every value after this point is a number of that metric's periods. */
struct metric {
    const char *name;  /* one of the above, or the unit of a histogram of something else */
    const char *unit;  /* "seconds", or such as "cache misses" */
    double period;     /* the units that one sample stands for */
    uint32_t rate;     /* 1 / period. gprof divides by it, and its reports round accordingly. */
    char abbreviation; /* of the unit */
    bool is_time;
    bool has_cpu_time, has_waits; /* the parts of a thread's time that it includes */
};

/* Chooses the metric called `name`, or the profile's main one if `name` is NULL. Its period is that
 * of its first samples. The metric borrows from the profile. Fails if there is no such metric, or
 * if no name was given and histograms count in different units. */
bool metric_choose(struct metric *metric, const struct gmon_profile *profile, const char *name,
                   GError **error);

/* A bin of a histogram, or the samples of one stack. */
struct raw_sample {
    uint32_t module;
    uint32_t thread, frame;                 /* of the profile; both are GMON_NONE for a bin */
    uint64_t start, end;                    /* the addresses that it may have hit; never empty */
    uint64_t count;                         /* as recorded */
    uint32_t rate;                          /* how many of `count` make one unit */
    double value;                           /* `count` in periods of the metric */
    const struct gmon_histogram *histogram; /* NULL for a stack */
};

/* Set the first two members and zero the rest. */
struct sample_iterator {
    const struct gmon_profile *profile;
    const struct metric *metric;
    uint32_t histogram, bin, frame;
};

/* Yields the samples of the metric: first the bins, then the stacks, both in the profile's order.
 * Returns false after the last. */
bool sample_iterator_next(struct sample_iterator *iterator, struct raw_sample *sample);

#endif
