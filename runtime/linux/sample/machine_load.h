/* Whether threads are waiting for a CPU. They then tend to get one at a tick, so a thread that
 * lives for only a few ticks meets them at the same moments of its work in every run. */
#ifndef RUNTIME_LINUX_SAMPLE_MACHINE_LOAD_H
#define RUNTIME_LINUX_SAMPLE_MACHINE_LOAD_H

#include <stdbool.h>

/* The answer may be some milliseconds old. Call it inside a guard. */
bool arcprof_machine_is_busy(void);

#endif
