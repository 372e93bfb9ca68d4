/* Adds to a recording's profile the CPU time that no sample saw, by program and cause. */
#ifndef ANALYZER_RECORD_UNSAMPLED_H
#define ANALYZER_RECORD_UNSAMPLED_H

#include "analyzer/record/monitor.h"
#include "gmon/model/profile.h"

/* The path of the module that stands for programs that ended before anybody saw them. */
#define RECORD_SHORT_PROGRAMS "<short programs>"

/* Afterwards the frames of `sum` and its paused time add up to `total_ns`, which is the CPU time of
 * all processes. `processes` holds the monitor's struct record_process. `paused` maps the path of a
 * program to the uint64_t nanoseconds for which its runs paused profiling.
 *
 * The time is stored as threads without samples, each with one frame that is a mark. A program that
 * `sum` lacks gets a module. */
void record_add_unsampled(struct gmon_profile *sum, const GPtrArray *processes, GHashTable *paused,
                          uint64_t total_ns);

#endif
