/* Receives the signals that bring samples, and passes on those that are the program's.
 *
 * Samples come as SIGURG, which is ignored by default: it cannot kill a program that resets its
 * handlers or calls exec. A thread that blocks SIGURG moves to another; see reserve_signal.h. */
#ifndef RUNTIME_LINUX_SAMPLE_SIGNALS_H
#define RUNTIME_LINUX_SAMPLE_SIGNALS_H

/* Installs our handler. */
void arcprof_signals_init(void);

#endif
