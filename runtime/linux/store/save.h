/* Turns the arena into a gmon.out: standard records of the executable for gprof, and all of the
 * arena in a carrier stream. Other threads and processes may go on recording meanwhile. */
#ifndef RUNTIME_LINUX_SAVE_H
#define RUNTIME_LINUX_SAVE_H

#include "runtime/linux/store/output.h"

/* `is_final` marks the run as finished. An error is left in `output`. */
void arcprof_save(struct arcprof_output *output, bool is_final);

#endif
