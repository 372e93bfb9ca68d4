#include "runtime/linux/os/settings.h"

#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* glibc's loader points this at argc, which the arguments and the environment follow. */
extern __attribute__((weak)) void *__libc_stack_end;

/* A library that does not need the C library may be initialised before it, and so start a -pg
 * program's profiler while `environ` is still NULL. Valgrind preloads such libraries. */
static char **environment(void)
{
    if (environ || !&__libc_stack_end || getauxval(AT_BASE) == 0)
        return environ;
    char **words = __libc_stack_end;
    return words + 1 + (uintptr_t)words[0] + 1;
}

const char *arcprof_setting(const char *name)
{
    size_t length = strlen(name);
    for (char **entry = getauxval(AT_SECURE) ? NULL : environment(); entry && *entry; entry++)
        if (**entry == *name && strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return (*entry)[length + 1] ? *entry + length + 1 : NULL;
    return NULL;
}
