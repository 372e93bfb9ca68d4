/* Adds up the profiles of all recorded processes. */
#ifndef ANALYZER_RECORD_SUM_H
#define ANALYZER_RECORD_SUM_H

#include "analyzer/record/calls/service.h"
#include "analyzer/record/folder.h"
#include "gmon/model/profile.h"

/* Returns the sum of the profiles in `folder`, which the caller owns, with the time that no sample
 * saw added to it. `processes` and `total_ns` are as for record_add_unsampled(). The calls that
 * `calls` has the counters for are added too, unless it is NULL.
 *
 * The sum's executable is the program that the user most likely wants to see: one built with -pg if
 * there is any, else one that loaded the runtime, and among equals the one that took the most CPU
 * time. A file that cannot be added gives a notice and sets the folder's `keep`. */
struct gmon_profile *record_sum(struct record_folder *folder, struct call_service *calls,
                                const GPtrArray *processes, uint64_t total_ns, GPtrArray *notices);

#endif
