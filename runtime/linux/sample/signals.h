/* Shares the sampling signal with the program, which sees its own handler and its own mask. */
#ifndef RUNTIME_LINUX_SIGNALS_H
#define RUNTIME_LINUX_SIGNALS_H

#include <stdbool.h>

/* Installs our handler. */
void arcprof_signals_init(void);

/* Inside a guard: unblocks the signal in the calling thread, but remembers whether the program has
 * blocked it there, or in the thread's creator (`inherits_block`). False if it has to stay blocked.
 */
bool arcprof_signals_admit(bool inherits_block);

/* Whether the program believes the signal to be blocked in this thread, although it is not. */
bool arcprof_signals_block_is_feigned(void);

#endif
