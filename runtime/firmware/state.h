/* The firmware runtime's variables. Those of the transports are in their own files.
 *
 * A static function of this runtime that a sample can interrupt has the prefix arcprof_ too,
 * because the analyzer tells the profiler's code from the program's by that prefix. */
#ifndef RUNTIME_FIRMWARE_STATE_H
#define RUNTIME_FIRMWARE_STATE_H

#include "runtime/classic/ticks.h"
#include "runtime/core/arcs.h"
#include "runtime/core/bins.h"
#include "runtime/firmware/ports/lock.h"

enum { ARCPROF_ARENA_ALIGNMENT = 8, ARCPROF_MAX_OUTPUT_STACK = 512 };

/* A `link` that is no return address, for a sample that comes without one. */
enum { ARCPROF_UNKNOWN_LINK = 4 };

struct arcprof_state {
    /* The Thumb-2 hook loads the first five fields with one instruction, so their order is
     * fixed. */
    uint32_t recording; /* ARCPROF_RECORDING while calls are counted */
    struct arcprof_arc *slots;
    uint32_t homes; /* the number of slots at which a search may start */
    uint32_t multiplier, slot_size;

    bool dumping;  /* arcprof_dump() is running, and may have been preempted */
    bool resuming; /* arcprof_init() must neither clear the buffer nor start recording */
    /* Changes whenever a dump, a reset or a new arena makes a line that is being printed out of
     * date. */
    volatile uint16_t epoch;

    /* The RUN block ends before `start_ns`. The blocks from it up to `arcs` describe the run. */
    struct arcprof_run_block *run;
    struct arcprof_arc_table *arcs;
    struct arcprof_bin_table *bins;
    struct arcprof_log_block *log; /* only with a console */
    /* Like a transport's add_block(), for the timed regions; NULL if none is timed. */
    uint8_t *(*add_timings)(uint8_t *start, size_t size);
    uint32_t random; /* drawn anew for each sample */
    const struct arcprof_transport *transport;
    /* Records a sample with its stack; NULL unless arcprof_init_stacks() came last. The caller
     * holds the lock, which this releases to `lock_state` now and then. */
    void (*count_stack)(uintptr_t pc, uintptr_t sp, uintptr_t link, uintptr_t frame);
    uintptr_t lock_state; /* what restores the lock that the current call holds */
    uintptr_t drain_sp;   /* the stack pointer of the call that is draining; 0 if none is */
    uintptr_t stack_top, stack_size; /* of the watched stack */
    arcprof_tick_listener *listener; /* profil()'s, or NULL */
    /* Notes how deep a sample found the watched stack; NULL if none is watched. */
    void (*note_depth)(uintptr_t sp);
};

extern struct arcprof_state arcprof_state;

/* Clears all that samples have put in the tree of stacks. Recording is off. It is weak, so that
 * only firmware that records stacks links it. */
void arcprof_clear_stacks(void) __attribute__((weak));

/* On a Cortex-M, the xPSR of the code that the sampling exception interrupted. */
extern uint32_t arcprof_interrupted_psr;

ARCPROF_INLINE bool arcprof_is_recording(void)
{
    return *(volatile uint32_t *)&arcprof_state.recording == ARCPROF_RECORDING;
}

/* True if a sample with the stack pointer `sp` interrupted the output whose own is `output_sp`,
 * which is 0 if there is none. A task that preempts the output runs on another stack. */
ARCPROF_INLINE bool arcprof_interrupted_output(uintptr_t output_sp, uintptr_t sp)
{
    return output_sp && (sp == 0 || output_sp - sp < ARCPROF_MAX_OUTPUT_STACK);
}

#endif
