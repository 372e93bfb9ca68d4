/* Turns the firmware's arena into the records of a gmon.out. */
#ifndef RUNTIME_FIRMWARE_GMON_OUT_H
#define RUNTIME_FIRMWARE_GMON_OUT_H

#include "gmon/format/writer.h"

/* Writes all that the arena holds, and leaves the carrier stream open. The caller may add arcs, and
 * then calls arcprof_stream_end(). Recording must be paused. */
void arcprof_write_profile(struct arcprof_writer *writer);

#endif
