/* The arcprof runtime. A Linux program built with -pg needs none of this: linking is enough. */
#ifndef ARCPROF_ARCPROF_H
#define ARCPROF_ARCPROF_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Resume and pause the counting of calls and the sampling of time, in all threads. */
void arcprof_start(void);
void arcprof_stop(void);

/* Forgets what has been recorded so far. */
void arcprof_reset(void);

/* Writes the profile so far, and goes on recording. Returns 0, or -1 on failure. */
int arcprof_dump(void);

/* Counts a call of the function that holds `selfpc`, which will return to `frompc`. */
void mcount_internal(uintptr_t frompc, uintptr_t selfpc);

#ifdef __cplusplus
}
#endif

#endif
