/* The life of the runtime in a process: load, fork and exit. */
#ifndef RUNTIME_LINUX_STARTUP_H
#define RUNTIME_LINUX_STARTUP_H

#include <stdbool.h>
#include <stdint.h>

/* Starts the sampler and opens the gate, once. The run itself begins when something asks for it:
 * the hook, the program, or ARCPROF_OUT. False if another copy of the runtime is in charge. */
bool arcprof_set_up(void);

/* Makes a new child part of the run. fork() calls it; after _Fork() or clone(), the hook does. */
void arcprof_follow_fork(void);

/* False in a child of vfork(), whose memory is its parent's. */
bool arcprof_is_own_process(void);

/* Whether a call that returns to `return_address` is exit() running one of its handlers. */
bool arcprof_is_called_by_exit(uintptr_t return_address);

/* Stops and writes the profile, as exit does. */
void arcprof_finish(void);

/* gcrt1.o calls this before any constructor. */
void __monstartup(uintptr_t low, uintptr_t high);

/* Points the runtime's calls of the C library past others' wrappers, before any sample is
 * taken. It does so only in the shared library, since the archive shares its references with the
 * program.
 */
void arcprof_bypass_wrappers(void);

#endif
