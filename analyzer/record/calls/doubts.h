/* Says which of a recording's counts may be incomplete, and why. */
#ifndef ANALYZER_RECORD_CALLS_DOUBTS_H
#define ANALYZER_RECORD_CALLS_DOUBTS_H

#include "analyzer/record/calls/service.h"

/* Call it for each run whose process never handed over counters. */
void record_doubt_uncounted_run(const struct gmon_profile *run, const struct call_modules *modules,
                                GPtrArray *notices);

/* Call it once every run has been added to `sum`. It marks each arc into a function whose calls may
 * not all have been counted, and gives a notice for each module that could not be counted.
 * `processes` are the monitor's. */
void record_mark_doubts(struct gmon_profile *sum, const struct call_service *service,
                        const GPtrArray *processes, GPtrArray *notices);

#endif
