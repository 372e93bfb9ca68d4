/* The program's signal handlers that the kernel reaches through the runtime: that of SIGURG, which
 * it shares with samples, and those with SA_ONSTACK, which need the right stack (see
 * signal_stack.h). The program reads back the actions that it has set. */
#ifndef RUNTIME_LINUX_SAMPLE_PROGRAM_HANDLERS_H
#define RUNTIME_LINUX_SAMPLE_PROGRAM_HANDLERS_H

#include "runtime/linux/os/guard.h"
#include "runtime/linux/sample/reserve_signal.h"

/* Makes `handler` the kernel's handler for SIGURG, in front of the program's. */
bool arcprof_handlers_share_usual_signal(arcprof_signal_handler *handler);

/* Whether the runtime has to keep `action` for the program, instead of passing it to the kernel. */
bool arcprof_handlers_must_keep(int number, const struct sigaction *action);

/* These do what sigaction() does. The first is for an action that must be kept, and the second for
 * all other calls. The second changes no memory of ours, so a child of vfork() may use it. */
int arcprof_handlers_keep_action(int number, const struct sigaction *action, struct sigaction *old);
int arcprof_handlers_pass_action(int number, const struct sigaction *action, struct sigaction *old);

/* Does what signal() does, for a signal other than SIGURG. */
sighandler_t arcprof_handlers_pass_handler(int number, sighandler_t handler);

/* Whether the program has a function for SIGURG. */
bool arcprof_handlers_has_usual_signal(void);

/* Call it in our handler for one of the program's signals, outside a guard. It sets the mask and
 * the stack for the program's handler and returns that, for the caller to call. It returns NULL if
 * there is none, or if it has already run. */
arcprof_signal_handler *arcprof_handlers_prepare(int number, siginfo_t *info, void *context);

/* A call of one of the program's handlers. */
struct arcprof_delivery {
    arcprof_signal_handler *handler;
    int number;
    siginfo_t *info;
    void *context;
    struct arcprof_mask mask; /* while the handler runs */
};

/* arcprof_handlers_prepare() gets onto another stack by sending the reserve signal. If `info` is
 * that signal, this sets the mask and returns the call to make. Otherwise it returns NULL. */
const struct arcprof_delivery *arcprof_handlers_resume(const siginfo_t *info);

/* Gives the kernel the program's own action for every signal. Call it inside a guard. */
void arcprof_handlers_withdraw(void);

#endif
