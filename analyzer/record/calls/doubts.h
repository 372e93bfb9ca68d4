/* Says which of a recording's counts may be incomplete, and why. */
#ifndef ANALYZER_RECORD_CALLS_DOUBTS_H
#define ANALYZER_RECORD_CALLS_DOUBTS_H

#include "analyzer/record/calls/service.h"

/* Call it once every run has been added to `sum`. It marks each arc into a function whose calls may
 * not all have been counted, and gives a notice for each module that could not be counted. */
void record_mark_doubts(struct gmon_profile *sum, const struct call_service *service,
                        GPtrArray *notices);

#endif
