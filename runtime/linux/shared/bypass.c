/* Points this library's own calls of the C library past other libraries' wrappers, which a signal
 * handler must not enter. */
#include "runtime/linux/os/dynamic.h"
#include "runtime/linux/os/libc.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/process/startup.h"

#include <string.h>

/* Every sanitizer has this function. */
__attribute__((weak)) void __sanitizer_print_stack_trace(void);

static bool starts_with(const char *name, const char *prefix)
{
    return strncmp(name, prefix, arcprof_length(prefix)) == 0;
}

static bool handler_may_call(const char *name)
{
    static const char prefixes[][24] = {"fstat",     "mem",         "pthread_mutex",    "str",
                                        "sigaddset", "sigemptyset", "pthread_setcancel"};
    for (size_t i = 0; i < sizeof prefixes / sizeof prefixes[0]; i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

/* A wrapper of the clocks, such as libfaketime, would falsify the profile's times.
 *
 * A sanitizer that comes before this library in the loader's order never sees the handler being
 * installed. A sample can then interrupt the sanitizer's own code, where calling one of its
 * wrappers may deadlock. The wrappers would also report races on signal stacks that pass from one
 * thread to another. In the opposite order the sanitizer runs the handler at a safe moment, and the
 * search below finds its wrapper again. */
static uintptr_t skip_wrapper(const char *name, uintptr_t address)
{
    if (!address || arcprof_image_holds(arcprof_loader_libc(), address) ||
        arcprof_image_holds(arcprof_loader_runtime(), address))
        return address;
    uintptr_t real = 0;
    if (starts_with(name, "clock_"))
        real = arcprof_dynamic_definition(arcprof_loader_libc(), name);
    else if (__sanitizer_print_stack_trace && handler_may_call(name))
        real = arcprof_libc_find(name);
    return real ? real : address;
}

void arcprof_bypass_wrappers(void)
{
    arcprof_dynamic_rebind(arcprof_loader_runtime(), skip_wrapper);
}
