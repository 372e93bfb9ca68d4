/* The instruction that enters the kernel. The runtime replaces the C library's syscall(), to see a
 * seccomp filter before it is installed, and a static program then has no other way in. */
#ifndef RUNTIME_LINUX_OS_SYSTEM_CALL_H
#define RUNTIME_LINUX_OS_SYSTEM_CALL_H

#include <sys/syscall.h>

/* On 32-bit machines, musl renames the calls that take a 32-bit time. */
#ifdef SYS_timer_settime32
#define SYS_timer_settime SYS_timer_settime32
#define SYS_clock_gettime SYS_clock_gettime32
#define SYS_clock_getres SYS_clock_getres_time32
#endif

/* Returns the kernel's own result, in which -4095 to -1 are errors. It leaves errno alone. */
long arcprof_system_call(long number, const long arguments[6]);

#endif
