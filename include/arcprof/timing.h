/* Times regions of firmware with a cycle counter, for their worst cases.
 *
 *     arcprof_timing_init(read_cycle_counter, CLOCK_HZ, 4);
 *     arcprof_init(...);
 *
 *     void control_step(void)
 *     {
 *         ARCPROF_TIME_FUNCTION();
 *         ...
 *     }
 *
 * A region's time includes that of whatever preempts it. Regions may nest and recurse, and may be
 * in handlers. They are timed only while recording is on. */
#ifndef ARCPROF_TIMING_H
#define ARCPROF_TIMING_H

#include "arcprof/firmware.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes the next arcprof_init() keep room for this many regions. `counter` counts up `hz` times a
 * second and wraps at 2^32; mark it ARCPROF_UNPROFILED. */
void arcprof_timing_init(uint32_t (*counter)(void), uint32_t hz, unsigned regions);

/* Reads the counter. It is 0 before arcprof_timing_init(). */
uint32_t arcprof_cycles(void);

/* Ends one run of the region `name`, which began when arcprof_cycles() gave `start`. The name must
 * be a string constant. */
void arcprof_time_since(const char *name, uint32_t start);

/* These time the rest of the enclosing block, however it is left. */
#define ARCPROF_TIME_SCOPE(name) ARCPROF_TIME_SCOPE_AT(name, __LINE__)
#define ARCPROF_TIME_FUNCTION() ARCPROF_TIME_SCOPE(__func__)

/* What follows is only for the two macros above. */
struct arcprof_scope {
    const char *name;
    uint32_t start;
};

void arcprof_end_scope(const struct arcprof_scope *scope);

#define ARCPROF_TIME_SCOPE_AT(name, line) ARCPROF_DECLARE_SCOPE(name, line)
#define ARCPROF_DECLARE_SCOPE(name, line)                                                          \
    __attribute__((cleanup(arcprof_end_scope), unused))                                            \
    const struct arcprof_scope arcprof_scope_##line = {name, arcprof_cycles()}

#ifdef __cplusplus
}
#endif

#endif
