/* The instruction that enters the kernel. The runtime replaces the C library's syscall(), to see a
 * seccomp filter before it is installed, and a static program then has no other way in. */
#ifndef RUNTIME_LINUX_OS_SYSTEM_CALL_H
#define RUNTIME_LINUX_OS_SYSTEM_CALL_H

/* Returns the kernel's own result, in which -4095 to -1 are errors. It leaves errno alone. */
long arcprof_system_call(long number, const long arguments[6]);

#endif
