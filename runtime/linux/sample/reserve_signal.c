#include "runtime/linux/sample/reserve_signal.h"

#include "runtime/linux/os/guard.h"

#include <sys/syscall.h>
#include <unistd.h>

/* ThreadSanitizer must see a handler being installed to run it safely. */
__attribute__((weak)) void __tsan_init(void);

/* The kernel's struct sigaction. The C library's function refuses this signal. */
struct kernel_action {
    union {
        sighandler_t plain;
        arcprof_signal_handler *with_info;
    } handler;
    unsigned long flags;
#ifndef __riscv
    void (*restorer)(void);
#endif
    struct arcprof_mask mask;
};

static struct kernel_action ours, displaced;
static atomic_bool is_usable, is_taken;

static bool change_action(int number, const struct kernel_action *action, struct kernel_action *old)
{
    return syscall(SYS_rt_sigaction, (long)number, action, old, sizeof(struct arcprof_mask)) == 0;
}

void arcprof_reserve_signal_init(arcprof_signal_handler *handler)
{
    is_usable = !__tsan_init && change_action(ARCPROF_USUAL_SIGNAL, NULL, &ours);
    ours.handler.with_info = handler;
    ours.flags |= SA_RESTART;
}

bool arcprof_reserve_signal_take(void)
{
    struct kernel_action current;
    if (!is_usable || !change_action(ARCPROF_RESERVE_SIGNAL, NULL, &current))
        return false;
    if (current.handler.with_info == ours.handler.with_info)
        return true;
    /* The library's signal can arrive at any moment, so its handler is noted before ours is set. */
    displaced = current;
    is_taken = true;
    if (!change_action(ARCPROF_RESERVE_SIGNAL, &ours, &current))
        return false;
    if (current.handler.with_info != ours.handler.with_info)
        displaced = current;
    return true;
}

void arcprof_reserve_signal_keep(void)
{
    if (is_taken)
        arcprof_reserve_signal_take();
}

void arcprof_reserve_signal_release(void)
{
    arcprof_reserve_signal_keep();
    is_usable = false;
    if (!atomic_exchange(&is_taken, false))
        return;
    /* Ignoring a signal discards the samples that are still pending. */
    if (displaced.handler.plain == SIG_DFL)
        change_action(ARCPROF_RESERVE_SIGNAL, &(struct kernel_action){.handler.plain = SIG_IGN},
                      NULL);
    change_action(ARCPROF_RESERVE_SIGNAL, &displaced, NULL);
}

bool arcprof_reserve_signal_change_action(const void *action, void *old)
{
    if (!is_taken || !arcprof_reserve_signal_take())
        return false;
    struct kernel_action before = displaced;
    if (action)
        displaced = *(const struct kernel_action *)action;
    if (old)
        *(struct kernel_action *)old = before;
    return true;
}

void arcprof_reserve_signal_pass_on(siginfo_t *info, void *context)
{
    struct kernel_action action = displaced;
    if (action.handler.plain == SIG_DFL) {
        change_action(ARCPROF_RESERVE_SIGNAL, &action, NULL);
        syscall(SYS_tkill, syscall(SYS_gettid), (long)ARCPROF_RESERVE_SIGNAL);
    } else if (action.handler.plain != SIG_IGN) {
        action.handler.with_info(ARCPROF_RESERVE_SIGNAL, info, context);
    }
}
