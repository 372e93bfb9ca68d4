#include "runtime/linux/patch/faults.h"

#include "runtime/linux/os/gate.h"
#include "runtime/linux/patch/modules.h"
#include "runtime/linux/process/startup.h"
#include "runtime/linux/unwind/machine.h"

#include <ucontext.h>

struct handler {
    void (*function)(int, siginfo_t *, void *);
    bool takes_info; /* the program set SA_SIGINFO */
};

static struct handler handlers[NSIG];

struct position {
    uintptr_t pc, sp;
};

static uintptr_t read_register(const ucontext_t *context, unsigned column)
{
    size_t offset = 0;
    uintptr_t value;
    arcprof_register_offset(column, &offset);
    __builtin_memcpy(&value, (const char *)&context->uc_mcontext + offset, sizeof value);
    return value;
}

static void write_register(ucontext_t *context, unsigned column, uintptr_t value)
{
    size_t offset = 0;
    arcprof_register_offset(column, &offset);
    __builtin_memcpy((char *)&context->uc_mcontext + offset, &value, sizeof value);
}

static struct position position_of(const ucontext_t *context)
{
    return (struct position){read_register(context, ARCPROF_PC_COLUMN),
                             read_register(context, ARCPROF_SP_COLUMN)};
}

static void move_to(ucontext_t *context, struct position position)
{
    write_register(context, ARCPROF_PC_COLUMN, position.pc);
    write_register(context, ARCPROF_SP_COLUMN, position.sp);
}

/* A stub that counts can overflow the stack, or make a moved call through a bad pointer. The call
 * that led to it then takes the blame. */
static struct position position_in_call(const ucontext_t *context)
{
    uintptr_t sp = read_register(context, ARCPROF_SP_COLUMN);
#ifdef ARCPROF_LINK_COLUMN
    enum { CALL_SIZE = 4 };
    uintptr_t link = arcprof_strip_signature(read_register(context, ARCPROF_LINK_COLUMN));
    return (struct position){link - CALL_SIZE, sp};
#else
    return (struct position){*(const uintptr_t *)sp - 1, sp + sizeof sp};
#endif
}

/* The module no longer holds the moved instructions. So a handler that returns to the one that
 * faulted, or skips to a later one, must go on in the stub. */
__attribute__((noinline)) static void run_for_stub(int number, siginfo_t *info, ucontext_t *context)
{
    struct position real = position_of(context);
    struct arcprof_stub_state stub = arcprof_patched_find_stub(real.pc);
    bool is_moved = stub.kind == ARCPROF_STUB_RUNS_MOVED_CODE;
    struct position shown =
        is_moved ? (struct position){stub.pc, real.sp} : position_in_call(context);
    if (info->si_code > 0 && info->si_addr == (void *)real.pc)
        info->si_addr = (void *)shown.pc;
    move_to(context, shown);
    handlers[number].function(number, info, context);
    struct position next = position_of(context);
    if (next.pc == shown.pc)
        move_to(context, (struct position){real.pc, next.sp + (real.sp - shown.sp)});
    else if (is_moved)
        move_to(context, (struct position){arcprof_patched_later_copy(real.pc, next.pc), next.sp});
}

static bool must_hide(const ucontext_t *context)
{
    struct arcprof_stub_state stub = arcprof_patched_find_stub(position_of(context).pc);
    return stub.kind == ARCPROF_STUB_RUNS_MOVED_CODE || stub.kind == ARCPROF_STUB_COUNTS;
}

/* It ends in a tail call, so that any other fault finds the stack as it would have been. A handler
 * that chains to this one may pass no context. */
static void on_fault(int number, siginfo_t *info, void *context)
{
    if (info && context && must_hide(context))
        run_for_stub(number, info, context);
    else
        handlers[number].function(number, info, context);
}

/* A child of vfork() must leave our memory alone, since that is its parent's. */
static bool must_wrap(const struct sigaction *action)
{
    return action && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN &&
           action->sa_sigaction != on_fault && (!arcprof_gate.active || arcprof_is_own_process());
}

int arcprof_faults_change_action(int number, const struct sigaction *action, struct sigaction *old,
                                 arcprof_action_changer *change)
{
    struct handler before = handlers[number];
    struct sigaction ours;
    if (must_wrap(action)) {
        handlers[number] = (struct handler){action->sa_sigaction, action->sa_flags & SA_SIGINFO};
        ours = *action;
        ours.sa_sigaction = on_fault;
        ours.sa_flags |= SA_SIGINFO;
        action = &ours;
    }
    int result = change(number, action, old);
    if (result == 0 && old && old->sa_sigaction == on_fault) {
        old->sa_sigaction = before.function;
        old->sa_flags &= before.takes_info ? ~0 : ~SA_SIGINFO;
    }
    return result;
}
