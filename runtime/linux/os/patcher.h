/* What the rest of the runtime tells, and asks of, the part that counts calls by changing code.
 * That part is in patch/, and only the library that `arcprof record --calls` preloads has it. */
#ifndef RUNTIME_LINUX_OS_PATCHER_H
#define RUNTIME_LINUX_OS_PATCHER_H

#include "gmon/format/code_id_format.h"

#include <signal.h>

/* Does what sigaction() does. */
typedef int arcprof_action_changer(int number, const struct sigaction *action,
                                   struct sigaction *old);

/* Where a thread that is in a stub would be without it. */
struct arcprof_stub_state {
    enum {
        ARCPROF_NOT_IN_STUB,
        ARCPROF_STUB_RUNS_MOVED_CODE, /* it stands for the instruction at `pc` */
        ARCPROF_STUB_COUNTS,          /* with the stack as at the entry of a function */
        ARCPROF_STUB_COUNTS_IN_FRAME, /* see ARCPROF_ORIGIN_FRAMED */
    } kind;
    uintptr_t pc;
};

struct arcprof_patcher {
    /* The first step inside a thread's outermost guard, and the last. */
    void (*suspend_thread)(void);
    void (*resume_thread)(void);

    /* These are called inside a guard. */
    void (*follow_gate)(void); /* it has been opened or closed */
    void (*clear_counters)(uint32_t thread_id);
    void (*prepare_for_exit)(void);
    bool (*give_up_counter_register)(void); /* false if stubs must go on using it */
    void (*forbid_requests)(void); /* a seccomp filter forbids asking the recorder for plans */

    /* A signal handler may call these. */
    struct arcprof_stub_state (*find_stub)(uintptr_t pc);
    /* Does what `change` does, for SIGSEGV, SIGBUS, SIGFPE or SIGILL. The program's handler will
     * see a fault in a stub as one in its own code. */
    int (*change_fault_action)(int number, const struct sigaction *action, struct sigaction *old,
                               arcprof_action_changer *change);
    /* Whether the call that returns to `pc` was moved to a stub, so that no call lies before it. */
    bool (*follows_moved_call)(uintptr_t pc);
    /* Returns an address at which the function runs without being counted. */
    uintptr_t (*uncounted_entry)(uintptr_t function);
    /* Gives the code id that the module at `start` had before it was changed, if it was. */
    bool (*original_code_id)(uintptr_t start, uint8_t id[ARCPROF_CODE_ID_SIZE]);
};

/* NULL unless calls are being counted that way. It is defined here, weakly, so that any part of the
 * runtime can be linked without the rest. */
__attribute__((weak, visibility("hidden"))) const struct arcprof_patcher *arcprof_patcher;

static inline struct arcprof_stub_state arcprof_find_stub(uintptr_t pc)
{
    return arcprof_patcher ? arcprof_patcher->find_stub(pc) : (struct arcprof_stub_state){0};
}

#endif
