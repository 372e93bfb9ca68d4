/* Wrappers that only counting by changed code needs. */
#include "runtime/linux/os/libc.h"
#include "runtime/linux/process/startup.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

int __cxa_atexit(void (*handler)(void *), void *argument, void *module);
int atexit(void (*handler)(void));

/* For the runtime's own use. The library is linked without the start files, whose destructor would
 * add to the C library's counts, and glibc's atexit() needs a symbol of theirs. */
int atexit(void (*handler)(void))
{
    return __cxa_atexit((void (*)(void *))handler, NULL, NULL);
}

static pid_t (*real_fork)(void);

static void find_fork(void)
{
#ifdef __GLIBC__
    /* A lookup that fails would take memory for its message from the program's malloc(). */
    if (strverscmp(gnu_get_libc_version(), "2.34") < 0) {
        real_fork = fork;
        return;
    }
#endif
    real_fork = (pid_t(*)(void))arcprof_libc_find("_Fork");
}

__attribute__((used, section(".init_array"))) static void (*const on_load)(void) = find_fork;

/* A child that skips the handlers of fork() would go on in its parent's counters. */
ARCPROF_WRAPPER pid_t _Fork(void);
pid_t _Fork(void)
{
    pid_t child = real_fork != _Fork ? real_fork() : fork(); /* an old C library has none */
    if (child == 0)
        arcprof_follow_fork();
    return child;
}

#ifdef __x86_64__
/* The wrapper of syscall() sees whether this sets the GS base. */
ARCPROF_WRAPPER int arch_prctl(int code, unsigned long address);
int arch_prctl(int code, unsigned long address)
{
    return (int)syscall(SYS_arch_prctl, (long)code, address);
}
#endif
