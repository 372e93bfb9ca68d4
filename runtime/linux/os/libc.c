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

/* musl lacks this function. */
__attribute__((weak)) void *dlvsym(void *handle, const char *name, const char *version);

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

/* A failed search must leave no error for the program's own dlerror() to find. */
static void *checked(void *definition)
{
    if (!definition)
        dlerror();
    return definition;
}

static uintptr_t find_next(const char *name, const char *version)
{
    void *definition = version && dlvsym ? checked(dlvsym(RTLD_NEXT, name, version)) : NULL;
    if (!definition)
        definition = checked(dlsym(RTLD_NEXT, name));
    /* There is none after ours if we were loaded after the C library. */
    return (uintptr_t)(definition ? definition : checked(dlsym(RTLD_DEFAULT, name)));
}

/* The guard keeps the search out of the C library's counts, and out of the program's time. */
uintptr_t arcprof_libc_find_version(const char *name, const char *version)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    uintptr_t definition = find_next(name, version);
    if (arcprof_patcher)
        definition = arcprof_patcher->uncounted_entry(definition);
    arcprof_guard_leave(&guard);
    return definition;
}

uintptr_t arcprof_libc_find(const char *name)
{
    return arcprof_libc_find_version(name, NULL);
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
