#include "runtime/linux/sample/signal_stack.h"

#include "runtime/linux/os/system.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* SS_AUTODISARM, since Linux 4.7. While a handler runs on such a stack, the kernel takes the thread
 * to have none, and so lets it set another. Returning from the handler restores the first. */
#define DISARMS_ITSELF ((int)(1U << 31))

enum {
    FRAME_SIZE_KEY = 51, /* AT_MINSIGSTKSZ */
    USUAL_FRAME_SIZE = 4096,
    HANDLER_NEEDS = 3072,
    /* A handler that was set by a raw system call may still run on the small stack. */
    ROOMY_SIZE = 128 << 10,
    LARGEST_SIZE = 1 << 28,
};

static int set_stack(const stack_t *stack, stack_t *old)
{
    return syscall(SYS_sigaltstack, stack, old) == 0 ? 0 : errno;
}

static int set_disarming_stack(stack_t stack)
{
    stack.ss_flags = DISARMS_ITSELF;
    int error = set_stack(&stack, NULL);
    stack.ss_flags = 0;
    return error == EINVAL ? set_stack(&stack, NULL) : error;
}

static bool is_running_on(const stack_t *stack)
{
    return (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack->ss_sp < stack->ss_size;
}

static bool is_ours(const struct arcprof_signal_stacks *stacks, const stack_t *stack)
{
    return stack->ss_sp &&
           (stack->ss_sp == stacks->small.ss_sp || stack->ss_sp == stacks->large.ss_sp);
}

/* Room for a sample, and for a signal of the program that arrives just before it. */
static size_t size_for_samples(void)
{
    size_t frame = getauxval(FRAME_SIZE_KEY);
    return 2 * (frame ? frame : USUAL_FRAME_SIZE) + HANDLER_NEEDS;
}

static size_t in_whole_pages(size_t size)
{
    return size + -size % arcprof_page_size();
}

size_t arcprof_small_signal_stack_size(bool is_space_limited)
{
    return is_space_limited ? in_whole_pages(size_for_samples() + HANDLER_NEEDS) : ROOMY_SIZE;
}

static int use_ours(const struct arcprof_signal_stacks *stacks)
{
    return stacks->large.ss_sp ? set_stack(&stacks->large, NULL)
                               : set_disarming_stack(stacks->small);
}

void arcprof_signal_stacks_install(struct arcprof_signal_stacks *stacks)
{
    stack_t current;
    if (set_stack(NULL, &current) != 0 || is_ours(stacks, &current))
        return;
    stacks->programs = current;
    stacks->programs.ss_flags &= ~SS_ONSTACK;
    if (current.ss_flags & SS_DISABLE || current.ss_size < size_for_samples())
        use_ours(stacks);
    else
        set_disarming_stack(current);
}

bool arcprof_signal_stacks_remove(struct arcprof_signal_stacks *stacks)
{
    stack_t current;
    if (is_running_on(&stacks->small) || is_running_on(&stacks->large) ||
        set_stack(NULL, &current) != 0)
        return false;
    if (is_ours(stacks, &current) && set_stack(&stacks->programs, NULL) != 0)
        return false;
    if (stacks->large.ss_sp)
        arcprof_unmap((char *)stacks->large.ss_sp - arcprof_page_size(),
                      stacks->large.ss_size + arcprof_page_size());
    stacks->large = (stack_t){0};
    return true;
}

/* A stack that the program has set by a raw system call is shown as it is. */
static stack_t as_the_program_sees_it(const struct arcprof_signal_stacks *stacks)
{
    stack_t stack, programs = stacks->programs;
    set_stack(NULL, &stack);
    bool is_in_use = is_running_on(&programs) || is_running_on(&stacks->large);
    if (!is_in_use && !is_ours(stacks, &stack) && stack.ss_sp != programs.ss_sp)
        return stack;
    if (is_in_use && programs.ss_flags & DISARMS_ITSELF)
        return (stack_t){.ss_flags = SS_DISABLE};
    programs.ss_flags |= is_in_use && programs.ss_sp ? SS_ONSTACK : 0;
    return programs;
}

int arcprof_signal_stacks_change(struct arcprof_signal_stacks *stacks, const stack_t *stack,
                                 stack_t *old)
{
    stack_t before = as_the_program_sees_it(stacks);
    if (stack) {
        int error = before.ss_flags & SS_ONSTACK ? EPERM : set_stack(stack, NULL);
        if (error)
            return error;
        arcprof_signal_stacks_install(stacks);
    }
    if (old)
        *old = before;
    return 0;
}

/* The stack takes memory only as it is used, and has a page below it that faults. */
static bool map_large_stack(struct arcprof_signal_stacks *stacks)
{
    uint64_t size =
        stacks->thread_stack_size ? stacks->thread_stack_size : arcprof_limit(RLIMIT_STACK);
    if (stacks->programs.ss_sp)
        size = stacks->programs.ss_size;
    size =
        in_whole_pages((size < LARGEST_SIZE ? (size_t)size : LARGEST_SIZE) + stacks->small.ss_size);
    size_t page = arcprof_page_size();
    char *start = arcprof_map((size_t)size + page, MAP_PRIVATE | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (!start)
        return false;
    syscall(SYS_mprotect, start, page, (long)PROT_NONE);
    stacks->large = (stack_t){.ss_sp = start + page, .ss_size = (size_t)size};
    return true;
}

bool arcprof_signal_stacks_prepare(struct arcprof_signal_stacks *stacks, ucontext_t *context)
{
    if (is_running_on(&stacks->programs))
        use_ours(stacks);
    if (!is_running_on(&stacks->small) || !context ||
        (!stacks->large.ss_sp && !map_large_stack(stacks)) || use_ours(stacks) != 0)
        return false;
    if (context->uc_stack.ss_sp == stacks->small.ss_sp)
        context->uc_stack = stacks->large; /* which returning from the signal then keeps */
    return true;
}
