/* What the deferred transport shares with the consoles that print at once. */
#ifndef RUNTIME_FIRMWARE_CONSOLE_H
#define RUNTIME_FIRMWARE_CONSOLE_H

#include "runtime/firmware/transports/frames.h"
#include "runtime/firmware/transports/transport.h"

struct arcprof_console {
    int (*put)(int);
    uintptr_t output_sp; /* of the dump or the arcprof_pump() that is printing; 0 if none is */
    bool locked;         /* a drain prints under the lock */
    bool in_line; /* a drain or arcprof_pump() has begun a line, and may have been preempted */
    struct arcprof_calls calls; /* those in that line, unless it belongs to a dump */
};

extern struct arcprof_console arcprof_console_state;

/* These four are for the fields of a struct arcprof_transport. */

/* Counts a sample that interrupted the output. */
void arcprof_time_output(uintptr_t sp);
/* A search of neighbouring slots may give up while the table still has room. Where a call cannot
 * wait for a drain, this searches again, in slots all over the table, before it loses the call. */
void arcprof_count_elsewhere(uintptr_t caller, uintptr_t callee);
/* Returns false if a reset or a new arena cut the dump short. */
bool arcprof_print_dump(void);
/* Adds a LOG block with a bitmap for the arcs that lose calls. */
uint8_t *arcprof_add_log_block(uint8_t *start, size_t size);

#endif
