/* Loads that leave, switch or nearly exhaust their stack. */
#include "stress.h"

#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#define PAGE ((size_t)4096)
#define COROUTINE_STACK (2 * PAGE)
#define STACK_LEFT 2048

static _Thread_local sigjmp_buf landing;
static _Thread_local ucontext_t scheduler, coroutine;
static _Thread_local unsigned shared;

static void leave_handler(int number)
{
    shared = compute(shared);
    siglongjmp(landing, number);
}

__attribute__((noinline)) static void fall(unsigned depth, int by_signal)
{
    if (depth > 0)
        fall(depth - 1, by_signal);
    else if (by_signal)
        raise(SIGUSR1);
    else if (shared != 0)
        siglongjmp(landing, 1);
    __asm__ volatile("");
}

unsigned jump(unsigned seed)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = leave_handler}, NULL);
    shared = seed;
    for (volatile int i = 0; i < 300; i++)
        if (sigsetjmp(landing, 1) == 0)
            fall(shared++ % 200, i % 60 == 0);
    return shared;
}

/* `size` bytes above a page that faults. */
static char *map_stack(size_t size)
{
    char *guard = mmap(NULL, PAGE + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (guard == MAP_FAILED || mprotect(guard + PAGE, size, PROT_READ | PROT_WRITE) != 0)
        abort();
    return guard + PAGE;
}

static void produce(void)
{
    for (int i = 0;; i++) {
        shared = i % 50 == 0 ? compute(shared) : shared + 1;
        swapcontext(&coroutine, &scheduler);
    }
}

unsigned switch_coroutines(unsigned seed)
{
    char *stack = map_stack(COROUTINE_STACK);
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = COROUTINE_STACK};
    makecontext(&coroutine, produce, 0);
    shared = seed;
    for (int i = 0; i < 300; i++)
        swapcontext(&scheduler, &coroutine);
    munmap(stack - PAGE, PAGE + COROUTINE_STACK);
    return shared;
}

struct tiny_stack {
    char *bottom;
    unsigned state;
};

__attribute__((noinline)) static void *use_up_stack(void *argument)
{
    struct tiny_stack *stack = argument;
    if ((char *)__builtin_frame_address(0) - stack->bottom > STACK_LEFT)
        use_up_stack(stack);
    else
        for (int i = 0; i < 10; i++)
            stack->state = compute(stack->state);
    __asm__ volatile("");
    return NULL;
}

unsigned recurse_on_tiny_stack(unsigned seed)
{
    const size_t size = (size_t)PTHREAD_STACK_MIN;
    struct tiny_stack stack = {map_stack(size), compute(seed)};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack.bottom, size);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, use_up_stack, &stack) != 0)
        abort();
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    munmap(stack.bottom - PAGE, PAGE + size);
    return stack.state;
}
