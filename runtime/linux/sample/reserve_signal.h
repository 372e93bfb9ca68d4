/* The signal that brings a thread's samples once it has blocked SIGURG.
 *
 * The C library keeps this signal for itself, and lets no program block, handle or wait for it. So
 * we need not alter the program's signal masks to get it through. The library's own use of it, for
 * setuid() in glibc and for cancellation in musl, is passed on. Unlike SIGURG it would kill a
 * process that had no handler for it, which is why it is not the first choice.
 * Call these inside a guard, unless they say otherwise. */
#ifndef RUNTIME_LINUX_SAMPLE_RESERVE_SIGNAL_H
#define RUNTIME_LINUX_SAMPLE_RESERVE_SIGNAL_H

#include <signal.h>
#include <stdbool.h>

enum { ARCPROF_USUAL_SIGNAL = SIGURG, ARCPROF_RESERVE_SIGNAL = 33 };

typedef void arcprof_signal_handler(int number, siginfo_t *info, void *context);

/* Names the handler for the reserve signal. SIGURG must have been given one just before, since the
 * code that returns from a handler is found from it. */
void arcprof_reserve_signal_init(arcprof_signal_handler *handler);

/* Installs the handler, unless it is there. False if the signal cannot be used. */
bool arcprof_reserve_signal_take(void);

/* Installs it again if it has ever been taken. glibc sets its own handler when a process starts its
 * second thread. */
void arcprof_reserve_signal_keep(void);

/* Gives the signal back for good. No source of samples may be left. */
void arcprof_reserve_signal_release(void);

/* Stands in for the rt_sigaction system call on this signal, which some programs reset along with
 * all others. Returns false, and does nothing, unless the signal has been taken. */
bool arcprof_reserve_signal_change_action(const void *action, void *old);

/* Treats a signal that is not ours as the kernel would have. Call it outside the guard. */
void arcprof_reserve_signal_pass_on(siginfo_t *info, void *context);

#endif
