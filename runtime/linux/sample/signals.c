#include "runtime/linux/sample/signals.h"

#include "runtime/linux/os/guard.h"
#include "runtime/linux/sample/program_handlers.h"
#include "runtime/linux/sample/sampler.h"

#include <sys/syscall.h>
#include <unistd.h>

/* The program's handler may redirect the thread, as Go's does. So a sample that came with its
 * signal is taken first. A second signal of the program's merges with the one in hand, as it always
 * may. */
static void take_pending_sample(const ucontext_t *context)
{
    static const long no_wait[2];
    struct arcprof_mask usual = {0};
    arcprof_mask_set(&usual, ARCPROF_USUAL_SIGNAL, true);
    siginfo_t info;
    if (syscall(SYS_rt_sigtimedwait, &usual, &info, no_wait, sizeof usual) > 0 &&
        arcprof_is_sample_signal(&info))
        arcprof_take_sample(&info, context);
}

/* QEMU 7.2 starts an x86-64 handler with a misaligned stack. */
#ifdef __x86_64__
#define ALIGNS_STACK __attribute__((force_align_arg_pointer))
#else
#define ALIGNS_STACK
#endif

/* Returns true if the signal was a sample. */
__attribute__((noinline)) ALIGNS_STACK static bool take_samples(int number, const siginfo_t *info,
                                                                const ucontext_t *context)
{
    bool is_sample = arcprof_is_sample_signal(info);
    struct arcprof_guard guard;
    arcprof_guard_enter_in_handler(&guard);
    if (!arcprof_is_sandboxed()) {
        if (is_sample)
            arcprof_take_sample(info, context);
        else if (number == ARCPROF_USUAL_SIGNAL && arcprof_handlers_has_usual_signal())
            take_pending_sample(context);
    }
    arcprof_guard_leave(&guard);
    return is_sample;
}

/* These two end in tail calls, so that the program's handler has no frame of ours above it. */

static void on_usual_signal(int number, siginfo_t *info, void *context)
{
    if (take_samples(number, info, context))
        return;
    arcprof_signal_handler *handler = arcprof_handlers_prepare(number, info, context);
    if (handler)
        handler(number, info, context);
}

static void on_reserve_signal(int number, siginfo_t *info, void *context)
{
    if (take_samples(number, info, context))
        return;
    const struct arcprof_delivery *delivery = arcprof_handlers_resume(info);
    if (delivery)
        delivery->handler(delivery->number, delivery->info, delivery->context);
    else
        arcprof_reserve_signal_pass_on(info, context);
}

void arcprof_signals_init(void)
{
    if (arcprof_handlers_share_usual_signal(on_usual_signal))
        arcprof_reserve_signal_init(on_reserve_signal);
}
