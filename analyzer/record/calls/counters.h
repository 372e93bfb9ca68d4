/* The counters of one run: a program and the children that it forks. */
#ifndef ANALYZER_RECORD_CALLS_COUNTERS_H
#define ANALYZER_RECORD_CALLS_COUNTERS_H

#include "gmon/format/counters_format.h"

#include <glib.h>
#include <stdbool.h>

/* A word of the counters that is not 0. */
struct counter {
    uint32_t area, index;
    uint64_t value;
};

struct run_counters {
    int descriptor;     /* -1 once they have been read */
    uint32_t obstacles; /* as in struct arcprof_counters_header */
    GArray *modules;    /* struct arcprof_counted_module, by ascending first counter */
    GArray *counters;   /* struct counter, ascending */
};

/* Takes over `descriptor`. */
struct run_counters *run_counters_new(int descriptor);
void run_counters_free(void *run);

/* Reads the counters and lets their memory go. Does nothing the second time. */
void run_counters_read(struct run_counters *run);

/* Returns new counters, already read, with the values that `run` has now. */
struct run_counters *run_counters_copy(const struct run_counters *run);

/* Does the same as run_counters_read() if no process can change them any more. Returns whether they
 * have been read. */
bool run_counters_read_if_final(struct run_counters *run);

/* The first of the obstacles that concern the whole run, or ARCPROF_NO_OBSTACLE. */
enum arcprof_obstacle run_counters_obstacle(const struct run_counters *run);

/* The value of a word that has been read. */
uint64_t run_counters_value(const struct run_counters *run, uint32_t area, uint32_t index);

#endif
