#include "analyzer/resolve/marks.h"

static const char *const names[ARCPROF_MARK_LIMIT] = {
    [0] = "<unrecorded>",
    [ARCPROF_MARK_CUT] = "<cut stack>",
    [ARCPROF_MARK_UNSAMPLED] = "<unsampled>",
    [ARCPROF_MARK_PROFILER] = "<profiler>",
    [ARCPROF_MARK_SECURE] = "<secure>",
    [ARCPROF_MARK_NON_SECURE] = "<non-secure>",
    [ARCPROF_MARK_KERNEL_REFUSED] = "<kernel>",
    [ARCPROF_MARK_WAIT_LOCK] = "<lock wait>",
    [ARCPROF_MARK_WAIT_SLEEP] = "<sleep>",
    [ARCPROF_MARK_WAIT_READ] = "<read wait>",
    [ARCPROF_MARK_WAIT_WRITE] = "<write wait>",
    [ARCPROF_MARK_WAIT_POLL] = "<poll wait>",
    [ARCPROF_MARK_WAIT_CHILD] = "<child wait>",
    [ARCPROF_MARK_WAIT_DISK] = "<disk wait>",
    [ARCPROF_MARK_WAIT_SIGNAL] = "<signal wait>",
    [ARCPROF_MARK_WAIT_STOPPED] = "<stopped>",
    [ARCPROF_MARK_WAIT_OTHER] = "<other wait>",
    [ARCPROF_MARK_WAIT_HIDDEN] = "<hidden wait>",
    [ARCPROF_MARK_WAIT_CPU] = "<CPU wait>",
};

enum arcprof_mark mark_shown_for(uint64_t mark)
{
    if (mark >= ARCPROF_MARK_LIMIT)
        return 0;
    if (names[mark])
        return (enum arcprof_mark)mark;
    return arcprof_mark_is_wait(mark) ? ARCPROF_MARK_WAIT_HIDDEN : ARCPROF_MARK_UNSAMPLED;
}

const char *mark_name(uint64_t mark)
{
    return names[mark_shown_for(mark)];
}
