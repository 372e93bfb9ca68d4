/* Adds what the recorder saw from outside to the sum of the runtimes' profiles. A thread that is in
 * both becomes one. */
#ifndef ANALYZER_RECORD_OBSERVED_H
#define ANALYZER_RECORD_OBSERVED_H

#include "analyzer/record/monitor.h"
#include "analyzer/record/outside/observations.h"

struct record_observed;

/* Borrows its arguments. `processes` holds the monitor's struct record_process, which name the
 * programs that the kernel hid. A new thread gets `rate`. */
struct record_observed *record_observed_new(struct gmon_profile *sum,
                                            struct observations *observations, GPtrArray *processes,
                                            uint32_t rate);
void record_observed_free(struct record_observed *observed);

/* Adds the samples of the processes that no runtime sampled, and takes their obstacles away. Call
 * it before record_add_unsampled(), with the same `total_ns`. For `stolen_share`, see
 * stolen_time.h. */
void record_observed_add_samples(struct record_observed *observed, uint64_t total_ns,
                                 double stolen_share);

/* Adds the waits. Call it after record_add_unsampled(), whose threads it shares. */
void record_observed_add_waits(struct record_observed *observed);

#endif
