/* Adds to a recording's profile the CPU time that no sample saw, by program and cause. */
#ifndef ANALYZER_RECORD_UNSAMPLED_H
#define ANALYZER_RECORD_UNSAMPLED_H

#include "analyzer/record/monitor.h"
#include "gmon/model/profile.h"

/* The path of the module that stands for programs that ended before anybody saw them. */
#define RECORD_SHORT_PROGRAMS "<short programs>"

/* CPU time that one run left out by pausing. */
struct record_pause {
    char *program; /* its path */
    uint32_t pid;  /* 0 if the run had several processes */
    uint64_t cpu_ns;
};

/* Afterwards the frames of `sum` and its paused time add up to `total_ns`, which is the CPU time of
 * all processes. `processes` holds the monitor's struct record_process, and `pauses` holds struct
 * record_pause.
 *
 * The time is stored as threads without samples, each with one frame that is a mark. A program that
 * `sum` lacks gets a module. */
void record_add_unsampled(struct gmon_profile *sum, const GPtrArray *processes,
                          const GArray *pauses, uint64_t total_ns);

#endif
