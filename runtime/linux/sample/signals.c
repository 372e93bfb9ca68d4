#include "runtime/linux/sample/signals.h"

#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/libc.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/process/startup.h"
#include "runtime/linux/sample/sampler.h"
#include "runtime/linux/sample/thread.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { WORD_BITS = 8 * sizeof(long), FIRST_REAL_TIME_SIGNAL = 32 };

#define BIT_OF(number) (1UL << ((number)-1))
#define SIGNAL_BIT BIT_OF(ARCPROF_SIGNAL)

static bool installed;
static struct sigaction programs_action;
static ARCPROF_THREAD_LOCAL bool block_is_feigned;

static bool is_function(sighandler_t handler)
{
    return handler != SIG_DFL && handler != SIG_IGN;
}

static bool program_has_handler(void)
{
    return is_function(programs_action.sa_handler);
}

/* While the signal is truly blocked a sample would stay pending, for sigwait() to return or to
 * interrupt ppoll(). So the thread's timers stop. */
static void run_timers(bool run)
{
    struct arcprof_workspace *workspace = arcprof_thread.workspace;
    if (!workspace || workspace->timers.running == run || !arcprof_is_own_process())
        return;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (run) {
        arcprof_sampler_settle_thread();
        arcprof_timers_start(&workspace->timers);
    } else {
        arcprof_timers_stop(&workspace->timers);
    }
    arcprof_guard_leave(&guard);
}

/* The program has blocked the signal, perhaps to wait for it. So block it, and send it again. */
static void leave_pending(const siginfo_t *info, ucontext_t *context)
{
    block_is_feigned = false;
    run_timers(false);
    sigaddset(&context->uc_sigmask, ARCPROF_SIGNAL);
    if (info->si_code == SI_TKILL)
        syscall(SYS_tkill, syscall(SYS_gettid), (long)ARCPROF_SIGNAL);
    else if (syscall(SYS_rt_sigqueueinfo, (long)getpid(), (long)ARCPROF_SIGNAL, info) != 0)
        syscall(SYS_kill, getpid(), ARCPROF_SIGNAL);
}

/* The program's handler may redirect the thread, as Go's does. So a sample that came with its
 * signal is taken first. A second signal of the program's merges with the one in hand, as it always
 * may. */
static void take_pending_sample(const ucontext_t *context)
{
    static const long no_wait[2];
    static const struct arcprof_mask ours = {{SIGNAL_BIT}};
    siginfo_t info;
    unsigned periods;
    if (syscall(SYS_rt_sigtimedwait, &ours, &info, no_wait, sizeof ours) > 0 &&
        arcprof_timers_sent(&info, &periods))
        arcprof_sampler_take(context, periods);
}

/* Runs the program's handler as the kernel would have. */
static void forward(siginfo_t *info, ucontext_t *context)
{
    struct sigaction action = programs_action;
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        programs_action.sa_handler = SIG_DFL;
    struct arcprof_mask mask, added;
    memcpy(&mask, &context->uc_sigmask, sizeof mask);
    memcpy(&added, &action.sa_mask, sizeof added);
    for (size_t i = 0; i < sizeof mask / sizeof mask.words[0]; i++)
        mask.words[i] |= added.words[i];
    if (!(action.sa_flags & SA_NODEFER))
        mask.words[0] |= SIGNAL_BIT;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(ARCPROF_SIGNAL, info, context);
    else
        action.sa_handler(ARCPROF_SIGNAL);
}

static void handle(int number, siginfo_t *info, void *context)
{
    (void)number;
    unsigned periods;
    bool is_for_program = false;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (arcprof_timers_sent(info, &periods))
        arcprof_sampler_take(context, periods);
    else if (block_is_feigned)
        leave_pending(info, context);
    else
        is_for_program = program_has_handler();
    if (is_for_program)
        take_pending_sample(context);
    arcprof_guard_leave(&guard);
    if (is_for_program)
        forward(info, context);
}

/* Samples arrive between system calls, so SA_RESTART matters only to the program's own signals. */
static int install(struct sigaction *old)
{
    struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    action.sa_flags |= program_has_handler() ? programs_action.sa_flags & SA_RESTART : SA_RESTART;
    memcpy(&action.sa_mask, &arcprof_blocked, sizeof arcprof_blocked);
    return arcprof_libc()->sigaction(ARCPROF_SIGNAL, &action, old);
}

/* Comes before a handler is set, so that it never runs in the middle of our work. */
static void expect_handler(int number, sighandler_t handler)
{
    if (number > 0 && number < FIRST_REAL_TIME_SIGNAL && is_function(handler) &&
        !(arcprof_blocked.words[0] & BIT_OF(number))) {
        __atomic_fetch_or(&arcprof_blocked.words[0], BIT_OF(number), __ATOMIC_RELAXED);
        install(NULL);
    }
}

void arcprof_signals_init(void)
{
    static const int ignored_by_default[] = {SIGCHLD, SIGWINCH};
    for (size_t i = 0; i < sizeof ignored_by_default / sizeof ignored_by_default[0]; i++) {
        struct sigaction action;
        int number = ignored_by_default[i];
        if (arcprof_libc()->sigaction(number, NULL, &action) == 0 &&
            !is_function(action.sa_handler))
            arcprof_blocked.words[0] &= ~BIT_OF(number);
    }
    installed = install(&programs_action) == 0;
}

bool arcprof_signals_admit(bool inherits_block)
{
    unsigned long *word = &arcprof_current_guard->mask.words[0];
    if (inherits_block)
        *word |= SIGNAL_BIT;
    block_is_feigned = *word & SIGNAL_BIT && !program_has_handler();
    if (block_is_feigned)
        *word &= ~SIGNAL_BIT;
    return !(*word & SIGNAL_BIT);
}

bool arcprof_signals_block_is_feigned(void)
{
    return block_is_feigned;
}

static int change_action(int number, const struct sigaction *action, struct sigaction *old)
{
    if (action)
        expect_handler(number, action->sa_handler);
    if (number != ARCPROF_SIGNAL || !installed || (action && !arcprof_is_own_process()))
        return arcprof_libc()->sigaction(number, action, old);
    struct sigaction before = programs_action;
    if (action) {
        struct arcprof_guard guard;
        arcprof_guard_enter(&guard);
        programs_action = *action;
        install(NULL);
        if (block_is_feigned && !arcprof_signals_admit(true))
            run_timers(false);
        arcprof_guard_leave(&guard);
    }
    if (old)
        *old = before;
    return 0;
}

static sighandler_t change_handler(int number, sighandler_t handler, unsigned flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags}, old;
    return change_action(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

/* The C library needs these signals for cancellation and setuid(), so nobody may block them. */
static void remove_reserved_signals(struct arcprof_mask *mask)
{
    for (unsigned number = FIRST_REAL_TIME_SIGNAL; number < (unsigned)SIGRTMIN; number++)
        mask->words[(number - 1) / WORD_BITS] &= ~(1UL << (number - 1) % WORD_BITS);
}

/* Servers block every signal in their workers. While the program has no handler for ours, we only
 * note that it has been asked for. */
static int change_mask(int how, const sigset_t *set, sigset_t *old)
{
    struct arcprof_mask mask;
    bool was_feigned = block_is_feigned, is_feigned = was_feigned;
    if (set) {
        memcpy(&mask, set, sizeof mask);
        remove_reserved_signals(&mask);
        bool named = mask.words[0] & SIGNAL_BIT;
        if (named || how == SIG_SETMASK) {
            bool blocks = named && how != SIG_UNBLOCK;
            is_feigned = blocks && installed && !program_has_handler();
            if (!is_feigned || how == SIG_SETMASK)
                run_timers(is_feigned || !blocks);
        }
        if (is_feigned)
            mask.words[0] &= ~SIGNAL_BIT;
    }
    block_is_feigned = is_feigned; /* first, since a pending signal arrives within the call */
    if (syscall(SYS_rt_sigprocmask, (long)how, set ? &mask : NULL, old, sizeof mask) != 0) {
        block_is_feigned = was_feigned;
        return -1;
    }
    if (old && was_feigned)
        sigaddset(old, ARCPROF_SIGNAL);
    return 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's declarations

ARCPROF_WRAPPER int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return change_action(number, action, old);
}

ARCPROF_WRAPPER sighandler_t signal(int number, sighandler_t handler)
{
    expect_handler(number, handler);
    return number == ARCPROF_SIGNAL ? change_handler(number, handler, SA_RESTART)
                                    : arcprof_libc()->signal(number, handler);
}

/* What signal() means to glibc in a program that is compiled as strict ISO C. */
ARCPROF_WRAPPER sighandler_t __sysv_signal(int number, sighandler_t handler);
sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return change_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

ARCPROF_WRAPPER int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(how, set, old);
}

ARCPROF_WRAPPER int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    int saved = errno, error = change_mask(how, set, old) == 0 ? 0 : errno;
    errno = saved;
    return error;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
