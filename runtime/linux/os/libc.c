#include "runtime/linux/os/libc.h"

#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/patcher.h"

#include <dlfcn.h>
#include <mqueue.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* In the static glibc and musl, the real functions have these names too. */
__attribute__((weak)) __typeof__(pthread_create) __pthread_create;
__attribute__((weak)) __typeof__(sigaction) __sigaction;
__attribute__((weak)) __typeof__(dlclose) __dlclose;
sighandler_t bsd_signal(int number, sighandler_t handler);

/* A weak reference takes nothing from an archive. One of these brings in __pthread_create, as
 * bsd_signal() brings in __sigaction. */
__attribute__((used)) static void (*const needs_pthread_create[])(void) = {
    (void (*)(void))pthread_exit,
    (void (*)(void))pthread_join,
#if defined __GLIBC__ && __GLIBC_MINOR__ >= 34
    (void (*)(void))mq_notify,
#endif
};

bool arcprof_libc_is_static(void)
{
    return __pthread_create != NULL;
}

static uintptr_t find_next(const char *name)
{
    /* There is none after ours if we were loaded after the C library. */
    void *definition = dlsym(RTLD_NEXT, name);
    if (!definition) {
        dlerror();
        definition = dlsym(RTLD_DEFAULT, name);
    }
    return (uintptr_t)definition;
}

/* The guard keeps the search out of the C library's counts. */
uintptr_t arcprof_libc_find(const char *name)
{
    if (!arcprof_patcher)
        return find_next(name);
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    uintptr_t definition = arcprof_patcher->uncounted_entry(find_next(name));
    arcprof_guard_leave(&guard);
    return definition;
}

#define NEXT(function) ((__typeof__(function) *)arcprof_libc_find(#function))

const struct arcprof_libc *arcprof_libc(void)
{
    static struct arcprof_libc libc;
    static atomic_bool found;
    if (found)
        return &libc;
    if (arcprof_libc_is_static())
        libc = (struct arcprof_libc){__pthread_create, __sigaction, bsd_signal, __dlclose};
    else
        libc = (struct arcprof_libc){NEXT(pthread_create), NEXT(sigaction), NEXT(signal),
                                     NEXT(dlclose)};
    found = true;
    return &libc;
}
