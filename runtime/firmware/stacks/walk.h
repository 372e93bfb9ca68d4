/* Walks a stack by the table of gmon/format/unwind_table_format.h. */
#ifndef RUNTIME_FIRMWARE_STACKS_WALK_H
#define RUNTIME_FIRMWARE_STACKS_WALK_H

#include "gmon/format/task_tree_format.h"

/* The callers that a sample keeps. Each takes a word of the sampling interrupt's stack. */
#ifndef ARCPROF_MAX_CALLERS
#define ARCPROF_MAX_CALLERS 48
#endif

enum arcprof_walk_end { ARCPROF_WALK_WHOLE, ARCPROF_WALK_CUT, ARCPROF_WALK_PROFILER };

struct arcprof_walk {
    /* These are given. The walk reads only from `sp` up to `top`, and so reads nothing if they are
     * equal. For windowed Xtensa code it reads the 16 bytes below `sp` too. */
    uintptr_t pc, sp, link, frame, top;

    /* These are found. */
    uintptr_t function; /* the start of the PC's function or page; unchanged for unknown code */
    unsigned count;     /* of callers; it must start as 0 */
    /* From index 1 on, each caller's return address less 1, the innermost first. There is room for
     * a mark after them. */
    uintptr_t frames[1 + ARCPROF_MAX_CALLERS + 1];
};

/* Says whether the firmware's table was filled in, and for this very code. */
enum arcprof_table_state arcprof_check_unwind_table(void);

/* The table must be good. */
enum arcprof_walk_end arcprof_walk_stack(struct arcprof_walk *walk);

#endif
