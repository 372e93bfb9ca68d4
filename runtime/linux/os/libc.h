/* The C library's own versions of the functions that the runtime wraps. */
#ifndef RUNTIME_LINUX_LIBC_H
#define RUNTIME_LINUX_LIBC_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Weak, so that a program or a sanitizer with a version of its own still links. */
#define ARCPROF_WRAPPER __attribute__((visibility("default"), weak))

/* Marks code that does the program's work in the C library's place. A sample there is not the
 * profiler's time; see join.ld. */
#define ARCPROF_FOR_PROGRAM __attribute__((section(".text.arcprof_for_program")))

/* Whether the C library is linked into the program. */
bool arcprof_libc_is_static(void);

/* The address of the definition that one of our wrappers hides, in a program that is not static.
 * A call of the wrapper has been counted where it was made, so one of this address is not. */
uintptr_t arcprof_libc_find(const char *name);

/* Does the same, but prefers the given version of the symbol if the C library has it. */
uintptr_t arcprof_libc_find_version(const char *name, const char *version);

struct arcprof_libc {
    int (*pthread_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
    int (*sigaction)(int, const struct sigaction *, struct sigaction *);
    sighandler_t (*signal)(int, sighandler_t);
    int (*dlclose)(void *); /* NULL in a static program that cannot load anything */
};

/* The first call looks them up, and so is no call for a signal handler. */
const struct arcprof_libc *arcprof_libc(void);

#endif
