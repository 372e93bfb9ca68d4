/* Sums of what a part of the arena holds. */
#ifndef RUNTIME_LINUX_STORE_TOTALS_H
#define RUNTIME_LINUX_STORE_TOTALS_H

#include <stdint.h>

/* What an anonymous segment holds. A process notes these totals as it ends, so that a writer of the
 * profile that cannot reach the segment can say how much is missing. */
struct arcprof_totals {
    uint64_t calls, samples;
};

#endif
