/* The arcprof runtime. A Linux program built with -pg needs none of this: linking is enough. */
#ifndef ARCPROF_ARCPROF_H
#define ARCPROF_ARCPROF_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Resume and pause the counting of calls and the sampling of time, in all threads. */
void arcprof_start(void);
void arcprof_stop(void);

/* Forgets what has been recorded so far. */
void arcprof_reset(void);

/* Writes the profile so far, and goes on recording. Returns 0, or -1 on failure. */
int arcprof_dump(void);

/* Counts a call of the function that holds `selfpc`, which will return to `frompc`. */
void mcount_internal(uintptr_t frompc, uintptr_t selfpc);

/* Adds each tick of CPU time, in any thread, to buffer[(pc - offset) / 2 * scale / 65536], if that
 * lies within `bytes`. A null buffer or a scale of 0 stops it. Returns 0, or -1 with errno
 * set. */
#if !defined(__GLIBC__) || !defined(__cplusplus) /* <unistd.h> has it, as noexcept */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int profil(unsigned short *buffer, size_t bytes, size_t offset, unsigned scale);
#endif

#ifdef __linux__
/* Profiles the code from `low` up to `high` into `buffer`: 12 bytes of header, `nfunc` call counts
 * of 8 bytes, and 2-byte bins in the rest. A null `low` stops and writes mon.out, as exit does.
 * Returns 0, or -1 with errno set: ENOBUFS if the buffer is too small. */
int monitor(const void *low, const void *high, void *buffer, size_t bytes, size_t nfunc);

#if defined(__GLIBC__) && defined(__cplusplus)
#define ARCPROF_AS_IN_LIBC __THROW /* <sys/gmon.h> declares these too */
#else
#define ARCPROF_AS_IN_LIBC
#endif

/* Starts a profile, or after _mcleanup() another. All code is profiled, whatever the range. */
void monstartup(unsigned long lowpc, unsigned long highpc) ARCPROF_AS_IN_LIBC;

/* arcprof_stop() if `mode` is 0, and otherwise arcprof_start(). */
void moncontrol(int mode) ARCPROF_AS_IN_LIBC;

/* Stops and writes the profile, as exit does. A signal handler may call it. */
void _mcleanup(void) ARCPROF_AS_IN_LIBC;
#endif

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
