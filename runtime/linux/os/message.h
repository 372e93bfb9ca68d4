/* Prints the runtime's messages. */
#ifndef RUNTIME_LINUX_OS_MESSAGE_H
#define RUNTIME_LINUX_OS_MESSAGE_H

/* Notes which file standard error is. Call it before the program runs. */
void arcprof_warn_init(void);

/* Prints "arcprof: ", the strings up to a NULL, and a newline on standard error. It prints nothing
 * if that is no longer the same file, since the descriptor may now hold the program's own data. */
__attribute__((sentinel)) void arcprof_warn(const char *first, ...);

#endif
