/* Finds what a run recorded between two readings of its live file. */
#ifndef GMON_SUBTRACT_H
#define GMON_SUBTRACT_H

#include "gmon/model/profile.h"

/* Takes `earlier` from `later`, and drops the arcs that have no calls left. Threads are matched by
 * the ids of their blocks, so both must be as they were read, but for added rows. No count goes
 * below 0, even if the program has reset its profile in between. */
void gmon_subtract(struct gmon_profile *later, const struct gmon_profile *earlier);

/* Sets to 0 all that is recorded for the threads that are true in `cleared`. */
void gmon_clear_threads(struct gmon_profile *profile, const bool *cleared);

/* Removes the frames that lead to no weight, and the threads that have no time and no calls. If
 * that would leave no thread, the first one stays. */
void gmon_drop_idle(struct gmon_profile *profile);

#endif
