/* The arcprof runtime on a microcontroller. It uses no heap and no C library.
 *
 *     static char buffer[4096];
 *     arcprof_init(buffer, sizeof buffer, 1000, arcprof_deferred(uart_put));
 *     ... arcprof_sample(pc, sp) from a timer interrupt, 1000 times a second ...
 *     ... arcprof_pump(16) whenever there is time to spare ...
 *     arcprof_dump();
 *
 * arcprof_start(), arcprof_stop(), arcprof_reset() and arcprof_dump() are those of arcprof.h.
 * Recording pauses during a dump. A dump fails if it interrupts another dump. */
#ifndef ARCPROF_FIRMWARE_H
#define ARCPROF_FIRMWARE_H

#include "arcprof/arcprof.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps -pg out of a function. Use it for naked functions, which -pg would break, and for a putchar
 * that the profiler calls. */
#define ARCPROF_UNPROFILED __attribute__((no_instrument_function))

/* A transport carries the profile to the host. It also drains the table of arcs to make room. */
struct arcprof_transport;

/* Prints lines of text, but only inside arcprof_pump() and arcprof_dump(). `put` may return a
 * negative value if it has no room for the character, and is then given it again later. A call that
 * finds the table full is counted as lost. */
const struct arcprof_transport *arcprof_deferred(int (*put)(int));

/* Gives `put` at most `limit` characters, and returns at once if it refuses one. They are arcs from
 * a table that is five eighths full, or a dump that arcprof_dump_later() asked for. Returns
 * nonzero if more is waiting. With any other transport it does nothing. */
int arcprof_pump(size_t limit);

/* Makes arcprof_pump() send a dump, during which recording goes on. It may be called anywhere. */
void arcprof_dump_later(void);

/* With the transports below, the call that finds the table full drains it. */

/* Writes the file `path` on the debugger's host, and drained arcs to ARCPROF_DRAIN_FILE there.
 * Borrows `path`. */
const struct arcprof_transport *arcprof_semihosting(const char *path);
#define ARCPROF_DRAIN_FILE "arcprof.drained"

/* Prints lines of text, ignoring what `put` returns. A drain calls `put` from any profiled
 * function, handlers included; a dump that preempts it calls `put` too. If a task preempts a drain
 * and fills the table again, its further new calls are counted as lost. */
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

/* Goes on with the profile that this build left in `buffer` before the processor was reset, and
 * returns 1. If there is none it starts one, and returns 0. `init` is arcprof_init() or a function
 * like it, and gets the other arguments. Returns -1 if `init` fails, and -2 if recording has begun
 * but can never be resumed, because the linker script does not name the build id. */
typedef int arcprof_init_function(void *buffer, size_t size, uint32_t rate,
                                  const struct arcprof_transport *transport);
int arcprof_resume(arcprof_init_function *init, void *buffer, size_t size, uint32_t rate,
                   const struct arcprof_transport *transport);

/* These are like arcprof_init(), but each sample is recorded with its stack and its task; see
 * arcprof/tasks.h. The second gives about `stack_bytes` of the buffer to the stacks and the rest to
 * arcs. The firmware needs an unwind table. */
int arcprof_init_stacks(void *buffer, size_t size, uint32_t rate,
                        const struct arcprof_transport *transport);
int arcprof_init_stacks_split(void *buffer, size_t size, size_t stack_bytes, uint32_t rate,
                              const struct arcprof_transport *transport);
#define ARCPROF_MIN_STACKS_BUFFER 2048

/* Reserves flash for the table that `arcprof unwind-table` fills in after the link. Put it in one
 * source file, unless CMake's arcprof_profile(TARGET STACKS) does the work. */
#define ARCPROF_UNWIND_TABLE(bytes)                                                                \
    extern const uint64_t arcprof_unwind_table[];                                                  \
    __attribute__((used, section(".rodata.arcprof_unwind_table")))                                 \
    const uint64_t arcprof_unwind_table[((bytes) + 7) / 8] = {0}

/* Call from a periodic interrupt, with the registers of the code that it interrupted. */
void arcprof_sample(uintptr_t pc, uintptr_t sp);

/* The same, with the two further registers that a walk of the stack needs: on RISC-V ra and s0, on
 * Xtensa a0 and a15 (windowed: a0 and a8), on ARM lr and r7 (A32: r11), on AArch64 x30 and x29. */
void arcprof_sample_stack(uintptr_t pc, uintptr_t sp, uintptr_t link, uintptr_t frame);

/* Returns a random time from a half to one and a half of `period`, which is its mean. If a timer of
 * yours takes the samples, set each of its periods to this. */
uint32_t arcprof_dither(uint32_t period);

/* Gives the bounds of the stack that belongs to no task: that of main() and the handlers. The
 * report shows how deep the samples found it, and no walk of it reads outside these bounds. */
void arcprof_watch_stack(const void *bottom, const void *top);

/* Define these for a processor that has no port, or build with ARCPROF_OWN_LOCK to replace the
 * port's. Between them nothing else that is profiled or sampled may run. They nest only if
 * the `put` of arcprof_console_locked() is profiled. */
uintptr_t arcprof_lock(void);
void arcprof_unlock(uintptr_t state);

/* Starts the processor's own timer, for firmware that has no other use for it: SysTick, ARM's
 * virtual timer, RISC-V's machine timer or Xtensa's CCOMPARE0. Once interrupts are enabled, it
 * interrupts every `period` counts on average. */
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
void arcprof_timer_interrupt_stack(uintptr_t pc, uintptr_t sp, uintptr_t link, uintptr_t frame);

#endif

#ifdef __cplusplus
}
#endif

#endif
