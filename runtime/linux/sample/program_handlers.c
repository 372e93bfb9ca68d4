#include "runtime/linux/sample/program_handlers.h"

#include "runtime/linux/os/libc.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/sample/thread.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SIGNAL_COUNT = 64 };

static ARCPROF_LARGE struct sigaction programs_actions[SIGNAL_COUNT + 1];
static arcprof_signal_handler *usual_handler; /* NULL unless we share SIGURG */

/* The delivery that the calling thread is moving to its large signal stack. */
static ARCPROF_THREAD_LOCAL struct arcprof_delivery *moving;

static bool is_function(sighandler_t handler)
{
    return handler != SIG_DFL && handler != SIG_IGN;
}

static struct arcprof_mask mask_of(const sigset_t *set)
{
    struct arcprof_mask mask;
    memcpy(&mask, set, sizeof mask);
    return mask;
}

/* The mask that the kernel would have set for the handler. `current` is the one that it has set,
 * which has more signals. */
static struct arcprof_mask mask_for(int number, const struct sigaction *action,
                                    const ucontext_t *context, struct arcprof_mask current)
{
    struct arcprof_mask mask = mask_of(&action->sa_mask), before = mask_of(&context->uc_sigmask);
    for (size_t i = 0; i < sizeof mask / sizeof mask.words[0]; i++)
        mask.words[i] |= before.words[i];
    if (!(action->sa_flags & SA_NODEFER))
        arcprof_mask_set(&mask, number, true);
    if (number == ARCPROF_USUAL_SIGNAL)
        return mask;
    /* Under sigsuspend() the context lacks the mask that was in force, so keep the kernel's. */
    arcprof_mask_set(&current, ARCPROF_USUAL_SIGNAL, arcprof_mask_has(&mask, ARCPROF_USUAL_SIGNAL));
    arcprof_mask_set(&current, ARCPROF_RESERVE_SIGNAL,
                     arcprof_mask_has(&mask, ARCPROF_RESERVE_SIGNAL));
    return current;
}

static bool send_reserve_signal(void)
{
    siginfo_t info = {.si_signo = ARCPROF_RESERVE_SIGNAL, .si_code = SI_QUEUE};
    return arcprof_reserve_signal_take() &&
           syscall(SYS_rt_tgsigqueueinfo, (long)getpid(), syscall(SYS_gettid),
                   (long)ARCPROF_RESERVE_SIGNAL, &info) == 0;
}

/* Lets the reserve signal in, whose handler runs the program's on the large stack. Returns false if
 * that has not happened. */
static bool deliver_on_large_stack(struct arcprof_delivery *delivery)
{
    struct arcprof_mask reserve = {0};
    arcprof_mask_set(&reserve, ARCPROF_RESERVE_SIGNAL, true);
    moving = delivery;
    arcprof_mask_change(SIG_UNBLOCK, &reserve, NULL);
    bool is_delivered = moving == NULL;
    moving = NULL;
    return is_delivered;
}

__attribute__((noinline)) arcprof_signal_handler *
arcprof_handlers_prepare(int number, siginfo_t *info, void *context)
{
    struct sigaction *action = &programs_actions[number];
    struct arcprof_delivery delivery = {action->sa_sigaction, number, info, context, {{0}}};
    if (!is_function(action->sa_handler))
        return NULL;
    if (!context || arcprof_is_sandboxed() || arcprof_current_guard)
        return delivery.handler;
    struct arcprof_guard guard;
    arcprof_guard_enter_in_handler(&guard);
    if (number == ARCPROF_USUAL_SIGNAL && (unsigned)action->sa_flags & SA_RESETHAND)
        action->sa_handler = SIG_DFL;
    delivery.mask = mask_for(number, action, context, guard.mask);
    struct arcprof_sampler *sampler = arcprof_thread.sampler;
    bool must_move = sampler && arcprof_signal_stacks_prepare(&sampler->signal_stacks, context) &&
                     send_reserve_signal();
    guard.mask = must_move ? arcprof_blocked : delivery.mask;
    arcprof_guard_leave(&guard);
    if (!must_move)
        return delivery.handler;
    if (deliver_on_large_stack(&delivery))
        return NULL;
    arcprof_mask_change(SIG_SETMASK, &delivery.mask, NULL);
    return delivery.handler;
}

const struct arcprof_delivery *arcprof_handlers_resume(const siginfo_t *info)
{
    const struct arcprof_delivery *delivery = moving;
    if (!delivery || info->si_code != SI_QUEUE)
        return NULL;
    moving = NULL;
    arcprof_mask_change(SIG_SETMASK, &delivery->mask, NULL);
    return delivery;
}

/* The kernel's handler in place of each one with SA_ONSTACK. It ends in a tail call, so the
 * program's handler finds its stack as it would have been. */
static void run_on_right_stack(int number, siginfo_t *info, void *context)
{
    arcprof_signal_handler *handler = arcprof_handlers_prepare(number, info, context);
    if (handler)
        handler(number, info, context);
}

static bool is_ours(const struct sigaction *action)
{
    return action->sa_sigaction == run_on_right_stack ||
           (usual_handler && action->sa_sigaction == usual_handler);
}

bool arcprof_handlers_has_usual_signal(void)
{
    return is_function(programs_actions[ARCPROF_USUAL_SIGNAL].sa_handler);
}

/* What the kernel gets in place of the program's action. */
static struct sigaction our_action(int number)
{
    struct sigaction action = programs_actions[number];
    struct arcprof_mask mask = mask_of(&action.sa_mask);
    if (number == ARCPROF_USUAL_SIGNAL && usual_handler) {
        /* Samples arrive between system calls, so SA_RESTART matters only to the program. */
        action.sa_flags =
            is_function(action.sa_handler) ? action.sa_flags & SA_RESTART : SA_RESTART;
        action.sa_sigaction = usual_handler;
        mask = arcprof_blocked;
    } else {
        /* No sample may land on the program's alternate stack before we have moved them off it. */
        action.sa_sigaction = run_on_right_stack;
        arcprof_mask_set(&mask, ARCPROF_USUAL_SIGNAL, true);
        arcprof_mask_set(&mask, ARCPROF_RESERVE_SIGNAL, true);
    }
    action.sa_flags |= SA_SIGINFO | SA_ONSTACK;
    memcpy(&action.sa_mask, &mask, sizeof mask);
    return action;
}

static int install_ours(int number, struct sigaction *old)
{
    struct sigaction action = our_action(number);
    return arcprof_libc()->sigaction(number, &action, old);
}

/* Adds a signal to those that a guard blocks. Call it before the program gets a handler for that
 * signal, so that the handler never runs inside a guard. */
static void block_while_working(int number, sighandler_t handler)
{
    if (number < 1 || number > SIGNAL_COUNT || !is_function(handler) ||
        arcprof_mask_has(&arcprof_blocked, number))
        return;
    __atomic_fetch_or(&arcprof_blocked.words[0], 1UL << (number - 1), __ATOMIC_RELAXED);
    if (usual_handler)
        install_ours(ARCPROF_USUAL_SIGNAL, NULL);
}

bool arcprof_handlers_share_usual_signal(arcprof_signal_handler *handler)
{
    static const int ignored_by_default[] = {SIGCHLD, SIGWINCH};
    struct sigaction action;
    for (size_t i = 0; i < sizeof ignored_by_default / sizeof ignored_by_default[0]; i++)
        if (arcprof_libc()->sigaction(ignored_by_default[i], NULL, &action) == 0 &&
            !is_function(action.sa_handler))
            arcprof_mask_set(&arcprof_blocked, ignored_by_default[i], false);
    if (arcprof_handlers_pass_action(ARCPROF_USUAL_SIGNAL, NULL, &action) != 0)
        return false;
    programs_actions[ARCPROF_USUAL_SIGNAL] = action;
    usual_handler = handler;
    return install_ours(ARCPROF_USUAL_SIGNAL, NULL) == 0;
}

bool arcprof_handlers_must_keep(int number, const struct sigaction *action)
{
    if (!action || number < 1 || number > SIGNAL_COUNT || arcprof_is_sandboxed() || is_ours(action))
        return false;
    if (number == ARCPROF_USUAL_SIGNAL)
        return usual_handler != NULL;
    return is_function(action->sa_handler) && action->sa_flags & SA_ONSTACK;
}

int arcprof_handlers_keep_action(int number, const struct sigaction *action, struct sigaction *old)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    block_while_working(number, action->sa_handler);
    struct sigaction before = programs_actions[number], kernels;
    programs_actions[number] = *action;
    int result = install_ours(number, &kernels);
    if (result != 0)
        guard.error = errno;
    arcprof_guard_leave(&guard);
    if (result == 0 && old)
        *old = is_ours(&kernels) ? before : kernels;
    return result;
}

int arcprof_handlers_pass_action(int number, const struct sigaction *action, struct sigaction *old)
{
    if (action)
        block_while_working(number, action->sa_handler);
    int result = arcprof_libc()->sigaction(number, action, old);
    if (result == 0 && old && is_ours(old))
        *old = programs_actions[number];
    return result;
}

sighandler_t arcprof_handlers_pass_handler(int number, sighandler_t handler)
{
    block_while_working(number, handler);
    struct sigaction old = {.sa_handler = arcprof_libc()->signal(number, handler)};
    return is_ours(&old) ? programs_actions[number].sa_handler : old.sa_handler;
}

void arcprof_handlers_withdraw(void)
{
    for (int number = 1; number <= SIGNAL_COUNT; number++) {
        struct sigaction action;
        if (arcprof_libc()->sigaction(number, NULL, &action) == 0 && is_ours(&action))
            arcprof_libc()->sigaction(number, &programs_actions[number], NULL);
    }
    usual_handler = NULL;
}
