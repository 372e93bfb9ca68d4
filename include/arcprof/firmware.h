/* The arcprof runtime on a microcontroller. It uses no heap and no C library.
 *
 *     static char buffer[4096];
 *     arcprof_init(buffer, sizeof buffer, 1000, arcprof_console(putchar));
 *     ... arcprof_sample(pc, sp) from a timer interrupt, 1000 times a second ...
 *     arcprof_dump();
 *
 * arcprof_start(), arcprof_stop(), arcprof_reset() and arcprof_dump() are those of arcprof.h.
 * Recording pauses during a dump. A dump fails if it interrupts another use of the transport. */
#ifndef ARCPROF_FIRMWARE_H
#define ARCPROF_FIRMWARE_H

#include "arcprof/arcprof.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps -pg out of a function. Use it for naked functions, which -pg would break, and for a putchar
 * that the profiler calls. */
#define ARCPROF_UNPROFILED __attribute__((no_instrument_function))

/* A transport carries the profile to the host. When the table of arcs fills, the call that finds it
 * full drains it to the transport. */
struct arcprof_transport;

/* Writes the file `path` on the debugger's host, and drained arcs to ARCPROF_DRAIN_FILE there.
 * Borrows `path`. */
const struct arcprof_transport *arcprof_semihosting(const char *path);
#define ARCPROF_DRAIN_FILE "arcprof.drained"

/* Prints lines of text, ignoring what `put` returns. A drain calls `put` from any profiled
 * function, handlers included, but never twice at once. If a task preempts a drain and fills the
 * table again, its further new calls are counted as lost. */
const struct arcprof_transport *arcprof_console(int (*put)(int));
/* The same, but a drain prints each line with interrupts off, so no task can get in its way. */
const struct arcprof_transport *arcprof_console_locked(int (*put)(int));
/* The same, but only arcprof_dump() calls `put`. Use it if `put` blocks or takes a mutex. */
const struct arcprof_transport *arcprof_console_undrained(int (*put)(int));

/* Starts recording into `buffer`, which needs no alignment and belongs to the runtime from now on.
 * `rate` is the number of arcprof_sample() calls a second. With no `transport`, a debugger reads
 * the buffer. Returns 0, or -1 if the buffer is smaller than ARCPROF_MIN_BUFFER or `rate` is 0. */
int arcprof_init(void *buffer, size_t size, uint32_t rate,
                 const struct arcprof_transport *transport);
#define ARCPROF_MIN_BUFFER (40 * sizeof(void *) + 192)

/* The same, giving about `sample_bytes` of the buffer to samples and the rest to arcs. */
int arcprof_init_split(void *buffer, size_t size, size_t sample_bytes, uint32_t rate,
                       const struct arcprof_transport *transport);

/* Call from a periodic interrupt, with the registers of the code that it interrupted. */
void arcprof_sample(uintptr_t pc, uintptr_t sp);

/* Makes the report show how deep the samples found this stack. Call it after arcprof_init(). */
void arcprof_watch_stack(const void *bottom, const void *top);

/* Define these for a processor that has no port, or build with ARCPROF_OWN_LOCK to replace the
 * port's. Between them nothing else that is profiled or sampled may run. They nest only if
 * the `put` of arcprof_console_locked() is profiled. */
uintptr_t arcprof_lock(void);
void arcprof_unlock(uintptr_t state);

/* Starts the processor's own timer (SysTick, the machine timer or CCOMPARE0), for firmware that has
 * no other use for it. It interrupts every `period` counts, once interrupts are enabled. */
void arcprof_timer_start(uint32_t period);

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'

/* Put this in the vector table for SysTick, or for any timer that needs no acknowledging. */
void arcprof_timer_interrupt(void);

/* Defines the vector `name`, which takes a sample and goes on to `handler`: a function with
 * external C linkage, which runs as if it were in the vector table itself. Under link-time
 * optimisation, give it the attribute `used`. */
#define ARCPROF_SAMPLING_VECTOR(name, handler)                                                     \
    __attribute__((naked)) ARCPROF_UNPROFILED void name(void)                                      \
    {                                                                                              \
        __asm__ volatile("ldr r0, =" #handler "\n ldr r1, =arcprof_sample_exception\n"             \
                         "bx r1\n .ltorg");                                                        \
    }

#else

/* Call from the timer's interrupt: sets the next one and takes a sample. */
void arcprof_timer_interrupt(uintptr_t pc, uintptr_t sp);

#endif

#ifdef __cplusplus
}
#endif

#endif
