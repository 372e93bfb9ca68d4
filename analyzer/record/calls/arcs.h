/* Turns the counters of a run into arcs of its profile. */
#ifndef ANALYZER_RECORD_CALLS_ARCS_H
#define ANALYZER_RECORD_CALLS_ARCS_H

#include "analyzer/record/calls/counters.h"
#include "analyzer/record/calls/modules.h"

/* `profile` is the run's, just as it was read. Its arcs are those that the entries of functions
 * have counted, and this corrects the callers of some. It notes in `modules` what the run has put
 * in doubt. If `is_pooled`, the arcs go to one thread, which a sum merges with that of the
 * program's other runs. */
void record_add_counted_arcs(struct gmon_profile *profile, const struct run_counters *run,
                             struct call_modules *modules, bool is_pooled);

#endif
