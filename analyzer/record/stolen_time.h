/* Time that a hypervisor takes from a running thread is no CPU time of that thread. The clock of
 * perf events goes on all the same, so samples from outside can add up to more time than was used.
 */
#ifndef ANALYZER_RECORD_STOLEN_TIME_H
#define ANALYZER_RECORD_STOLEN_TIME_H

#include <stdint.h>

/* Clock ticks since boot, summed over all CPUs. The busy ones include the stolen ones. */
struct machine_ticks {
    uint64_t busy, stolen;
};

/* Reads /proc/stat. The counts are 0 if that fails. */
struct machine_ticks machine_ticks_now(void);
struct machine_ticks machine_ticks_parse(const char *stat);

/* The part of the machine's busy time that was stolen between two readings, from 0 to 1. */
double machine_stolen_share(struct machine_ticks before, struct machine_ticks after);

/* Returns the factor, at most 1, that takes stolen time out of samples that add up to `sampled_ns`.
 * `used_ns` is the most that they can stand for, by the kernel's count. That count can itself fall
 * short, so the factor takes out no more than the stolen `share` can explain. */
double unstolen_part(double sampled_ns, double used_ns, double share);

#endif
