/* The counters of a run, laid out as gmon/format/counters_format.h says. They lie in memory that
 * the recorder holds too, so they outlive a process that is killed, and no full disk can raise
 * SIGBUS. Call these inside a guard. */
#ifndef RUNTIME_LINUX_PATCH_COUNTERS_H
#define RUNTIME_LINUX_PATCH_COUNTERS_H

#include "gmon/format/counters_format.h"

#include <stdbool.h>

/* Makes the counters and hands them to the recorder. Returns false if either fails. */
bool arcprof_counters_create(void);

/* Lists a module for the recorder, with room for `count` counters in every area, unless a process
 * of the run has done so before. Returns NULL if there is no room. */
struct arcprof_counted_module *arcprof_counters_add_module(uint32_t module, uint32_t count);

/* Says that any count of the run may be incomplete. */
void arcprof_counters_doubt(enum arcprof_obstacle obstacle);

/* Returns an area, which it maps on first use, or NULL if it cannot. */
uint64_t *arcprof_counters_area(uint32_t number);

static inline uint32_t arcprof_area_of_thread(uint32_t id)
{
    return ARCPROF_SCRATCH_AREA + id;
}

void arcprof_counters_clear(uint32_t thread_id);

/* While they are paused, this process's threads count in memory that nobody reads. */
void arcprof_counters_pause(bool pauses);

#endif
