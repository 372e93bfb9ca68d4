/* A thread that is near the end of its stack has no room for a signal frame, and neither may a
 * program's own alternate stack. So the workspace's stands in unless the thread has a large one. */
#ifndef RUNTIME_LINUX_SIGNAL_STACK_H
#define RUNTIME_LINUX_SIGNAL_STACK_H

#include "runtime/linux/sample/thread.h"

void arcprof_signal_stack_offer(struct arcprof_workspace *workspace);

/* False if the thread is running on it. */
bool arcprof_signal_stack_withdraw(const struct arcprof_workspace *workspace);

#endif
