/* Sends requests to the recorder. Call these inside a guard, one thread at a time. */
#ifndef RUNTIME_LINUX_PATCH_RECORDER_H
#define RUNTIME_LINUX_PATCH_RECORDER_H

#include "gmon/format/counters_format.h"

#include <stdbool.h>

/* Sends `text` and the descriptor `file`, which may be -1, and waits for the reply. `*plan` becomes
 * a descriptor that the caller must close, or -1. Returns false if the recorder cannot be reached.
 */
bool arcprof_recorder_ask(enum arcprof_request_kind kind, const char *text, int file,
                          struct arcprof_reply *reply, int *plan);

/* Makes every later request fail without a system call. */
void arcprof_recorder_forbid(void);

#endif
