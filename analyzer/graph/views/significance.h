/* Whether a figure differs between two sets of runs by more than chance. docs/diff.md explains the
 * method. */
#ifndef ANALYZER_GRAPH_VIEWS_SIGNIFICANCE_H
#define ANALYZER_GRAPH_VIEWS_SIGNIFICANCE_H

#include <stdbool.h>
#include <stdint.h>

enum side { SIDE_OLD, SIDE_NEW, SIDES };

/* The runs of a comparison. An array of values has one for each run, the old ones first. */
struct runs {
    uint32_t counts[SIDES];  /* each is at least 1 */
    double period[SIDES];    /* the time that one sample stands for, in the mean over time */
    const double *durations; /* the values of the whole */
};

struct verdict {
    bool is_significant;
    /* The mean change, less any part that the rest of the run shares with it. */
    double own_change;
};

/* The chance that a standard normal deviate exceeds `score`. */
double chance_above(double score);

/* Each `weight` is the part of the accepted rate of false alarms that this one test may use. The
 * weights of a family of tests must add up to at most 1, and must not depend on which side is the
 * larger. */

/* Judges the times of one function. `period` is that of its own samples, since waits may be sampled
 * more seldom than CPU time. */
struct verdict judge_function(const struct runs *runs, const double *times,
                              const double period[SIDES], double weight);

/* True if the times differ, even if a slower machine would explain it. */
bool times_differ(const struct runs *runs, const double *times, double weight);

/* True if the whole runs differ. */
bool durations_differ(const struct runs *runs);

/* True if exact counts differ by more than they vary within the sides. */
bool counts_differ(const struct runs *runs, const double *counts, double weight);

#endif
