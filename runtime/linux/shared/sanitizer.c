/* Keeps a sanitizer, above all ThreadSanitizer, out of the runtime's signal handler.
 *
 * When the sanitizer comes before this library in the loader's order, it never sees the handler
 * being installed. A sample can then interrupt the sanitizer's own code, where calling one of its
 * wrappers may deadlock. The wrappers would also report races on signal stacks that pass from one
 * thread to another. So this library's own references are pointed past them. In the opposite order
 * nothing changes, and the sanitizer runs the handler at a safe moment. */
#include "runtime/linux/os/dynamic.h"
#include "runtime/linux/os/libc.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/process/startup.h"

#include <string.h>

/* Every sanitizer has this function. */
__attribute__((weak)) void __sanitizer_print_stack_trace(void);

/* The beginnings of the names of the functions that the handler may call. */
static const char prefixes[][24] = {
    "clock_", "fstat", "mem",       "openat",      "pthread_mutex",
    "pwrite", "str",   "sigaddset", "sigemptyset", "pthread_setcancelstate"};

static uintptr_t skip_wrapper(const char *name, uintptr_t address)
{
    bool is_ours = arcprof_image_holds(arcprof_loader_runtime(), address);
    for (size_t i = 0; address && !is_ours && i < sizeof prefixes / sizeof prefixes[0]; i++)
        if (strncmp(name, prefixes[i], arcprof_length(prefixes[i])) == 0)
            return arcprof_libc_find(name);
    return address;
}

void arcprof_bypass_sanitizer(void)
{
    if (__sanitizer_print_stack_trace)
        arcprof_dynamic_rebind(arcprof_loader_runtime(), skip_wrapper);
}
