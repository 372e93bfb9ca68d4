/* Reads firmware's arena together with the arcs that it drained to a console before. */
#ifndef GMON_READ_FRAME_PROFILE_H
#define GMON_READ_FRAME_PROFILE_H

#include "gmon/read/log_scan.h"

/* True if the dump at `index`, which has frames, is whole once the other dumps have filled its
 * gaps. */
bool frame_dump_is_whole(const GPtrArray *dumps, guint index);

/* Reads that dump. If it is not whole, this reads what there is and fails with GMON_ERROR_CUT. */
bool frame_read_dump(struct gmon_profile *profile, const GPtrArray *dumps, guint index,
                     const struct gmon_input *log, GError **error);

/* True if `memory` holds an arena that goes on from where the log with these dumps ends. */
bool frame_log_leads_to(const GPtrArray *dumps, const struct gmon_input *memory);

/* Reads such an arena, with the arcs that only the log has. It fails as frame_read_dump() does. */
bool frame_read_with_memory(struct gmon_profile *profile, const GPtrArray *dumps,
                            const struct gmon_input *log, struct gmon_input *memory,
                            GError **error);

#endif
