/* Defines a wrapper that lets the sampler look at a thread before it waits. A loop that runs only
 * between the kernel's ticks gets no sampling signal, so this is the one place to notice it. */
#ifndef RUNTIME_LINUX_INTERPOSE_WAIT_H
#define RUNTIME_LINUX_INTERPOSE_WAIT_H

#include "runtime/linux/os/libc.h"
#include "runtime/linux/sample/sampler.h"
#include "runtime/linux/sample/thread.h"

static inline void arcprof_before_wait(void)
{
    if (arcprof_thread.waits_before_check-- == 0)
        arcprof_sampler_check_before_wait();
}

/* `find` is an expression for the address of the real function. It is evaluated when the runtime is
 * loaded, since a signal handler may wait, or at an earlier call. The wrapper ends in a tail call,
 * so the wait has the stack and the cancellation point that it would have had. A constructor
 * attribute would move code to a section of its own, and 32-bit ARM's linker crashes once that is
 * joined. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists of parameters
#define ARCPROF_WRAP_WAIT(type, name, find, parameters, arguments)                                 \
    static __typeof__(name) *_Atomic real_##name;                                                  \
    __attribute__((noinline)) static void find_##name(void)                                        \
    {                                                                                              \
        real_##name = (__typeof__(name) *)(find);                                                  \
    }                                                                                              \
    static void (*const on_load_##name)(void) __attribute__((used, section(".init_array"))) =      \
        find_##name;                                                                               \
    ARCPROF_WRAPPER type name parameters                                                           \
    {                                                                                              \
        if (!real_##name)                                                                          \
            find_##name();                                                                         \
        arcprof_before_wait();                                                                     \
        return real_##name arguments;                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

#endif
