/* Tells the kind of a wait from the system call that a thread is blocked in. */
#ifndef ANALYZER_RECORD_OUTSIDE_WAIT_KIND_H
#define ANALYZER_RECORD_OUTSIDE_WAIT_KIND_H

#include "gmon/format/arena_format.h"

/* `number` is that of a system call of the recorder's own machine. */
enum arcprof_mark wait_kind_of_system_call(long number);

#endif
