/* The C library's own versions of the functions that the runtime wraps. */
#ifndef RUNTIME_LINUX_LIBC_H
#define RUNTIME_LINUX_LIBC_H

#include <pthread.h>
#include <signal.h>

/* Weak, so that a program or a sanitizer with a version of its own still links. */
#define ARCPROF_WRAPPER __attribute__((visibility("default"), weak))

struct arcprof_libc {
    int (*pthread_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
    int (*sigaction)(int, const struct sigaction *, struct sigaction *);
    sighandler_t (*signal)(int, sighandler_t);
    int (*dlclose)(void *); /* NULL in a static program that cannot load anything */
};

/* The first call looks them up, and so is no call for a signal handler. */
const struct arcprof_libc *arcprof_libc(void);

#endif
