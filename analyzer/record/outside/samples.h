/* Applies the records of perf events to the processes that are being followed. */
#ifndef ANALYZER_RECORD_OUTSIDE_SAMPLES_H
#define ANALYZER_RECORD_OUTSIDE_SAMPLES_H

#include "analyzer/record/outside/perf_records.h"
#include "analyzer/record/outside/tasks.h"

/* A sample stands for `period_ns`, and `owner` is perf_events_owner() of its event. */
void samples_apply_record(struct tasks *tasks, const struct perf_record *record, uint64_t period_ns,
                          pid_t owner);

#endif
