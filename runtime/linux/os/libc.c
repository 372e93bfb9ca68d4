#include "runtime/linux/os/libc.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <threads.h>

/* In the static glibc and musl, the real functions have these names too. */
__attribute__((weak)) __typeof__(pthread_create) __pthread_create;
__attribute__((weak)) __typeof__(sigaction) __sigaction;
__attribute__((weak)) __typeof__(dlclose) __dlclose;
sighandler_t bsd_signal(int number, sighandler_t handler);

/* A weak reference takes nothing from an archive. This brings in __pthread_create, as bsd_signal()
 * brings in __sigaction. */
__attribute__((used)) static __typeof__(thrd_create) *const needs_pthread_create = thrd_create;

static uintptr_t next_definition(const char *name)
{
    /* There is none after ours if we were loaded after the C library. */
    void *definition = dlsym(RTLD_NEXT, name);
    if (!definition) {
        dlerror();
        definition = dlsym(RTLD_DEFAULT, name);
    }
    return (uintptr_t)definition;
}

#define NEXT(function) ((__typeof__(function) *)next_definition(#function))

const struct arcprof_libc *arcprof_libc(void)
{
    static struct arcprof_libc libc;
    static atomic_bool found;
    if (found)
        return &libc;
    if (__pthread_create)
        libc = (struct arcprof_libc){__pthread_create, __sigaction, bsd_signal, __dlclose};
    else
        libc = (struct arcprof_libc){NEXT(pthread_create), NEXT(sigaction), NEXT(signal),
                                     NEXT(dlclose)};
    found = true;
    return &libc;
}
