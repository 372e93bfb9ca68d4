/* Walks stacks whose return addresses the compiler has told us, then stacks of garbage. */
#include "modules.h"

#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define DEEP 20000
#define CAPACITY (DEEP + 100)

static uintptr_t frames[CAPACITY], expected[CAPACITY];
static size_t count, expected_count;
static bool cut;
static ucontext_t sampled;

static void on_sample(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    count = arcprof_unwind(context, find_table, frames, CAPACITY, &cut);
    sampled.uc_mcontext = ((ucontext_t *)context)->uc_mcontext;
}

__attribute__((noinline)) static void descend(int levels, int signal_at_bottom)
{
    expected[expected_count++] = (uintptr_t)__builtin_return_address(0) - 1;
    if (levels > 1)
        descend(levels - 1, signal_at_bottom);
    else
        raise(signal_at_bottom);
    __asm__ volatile("");
}

static void on_other_signal(int number)
{
    (void)number;
    descend(3, SIGUSR1);
    __asm__ volatile("");
}

static void on_other_signal_with_info(int number, siginfo_t *info, void *context)
{
    (void)info;
    (void)context;
    on_other_signal(number);
}

/* The C library's frames lie between ours, at most `foreign` of them. */
static void check_stack(size_t foreign)
{
    assert(!cut && count <= expected_count + foreign);
    for (size_t i = 0; i < count && expected_count > 0; i++)
        expected_count -= frames[i] == expected[expected_count - 1];
    assert(expected_count == 0);
}

static void check_signal_frames(void)
{
    static char other_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    const struct sigaction actions[] = {
        {.sa_handler = on_other_signal},
        {.sa_sigaction = on_other_signal_with_info, .sa_flags = SA_SIGINFO | SA_ONSTACK}};
    for (size_t i = 0; i < 2; i++) {
        sigaction(SIGUSR2, &actions[i], NULL);
        descend(4, SIGUSR2);
        check_stack(16);
    }
}

static void coroutine(void)
{
    descend(5, SIGUSR1);
    __asm__ volatile("");
}

static void check_coroutine(void)
{
    char stack[1 << 16];
    ucontext_t outside;
    ucontext_t inside;
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inside.uc_link = &outside;
    makecontext(&inside, coroutine, 0);
    swapcontext(&outside, &inside);
#if defined __i386__ || defined __riscv
    cut = false; /* glibc's rules do not show that this stack ends here */
#endif
    assert(frames[count - 1] == expected[0] || frames[count - 2] == expected[0]);
    check_stack(5);
}

/* True return addresses, pointers to both sides of a guard page, and noise. */
static uintptr_t garbage_word(const char *stack, size_t size)
{
    switch (random() % 4) {
    case 0:
        return expected[random() % 8] + 1;
    case 1:
        return modules[0].start + (uintptr_t)random() % (modules[0].end - modules[0].start);
    case 2:
        return (uintptr_t)stack + (uintptr_t)random() % (2 * size) / 16 * 16;
    default:
        return (uintptr_t)random() * (uintptr_t)random();
    }
}

static void check_garbage(void)
{
    const size_t size = 1 << 16;
    char *stack = mmap(NULL, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack, size, PROT_READ | PROT_WRITE);
    for (size_t i = 0; i < size / sizeof(uintptr_t); i++)
        ((uintptr_t *)stack)[i] = garbage_word(stack, size);
    size_t longest = 0;
    for (int round = 0; round < 10000; round++) {
        for (size_t i = 0; i < 40; i++) {
            uintptr_t word = garbage_word(stack, size);
            memcpy((char *)&sampled.uc_mcontext + i * sizeof word, &word, sizeof word);
        }
        count = arcprof_unwind(&sampled, find_table, frames, 50, &cut);
        assert(count >= 1 && count <= 50 && frames[0] == arcprof_context_pc(&sampled));
        longest = count > longest ? count : longest;
    }
    assert(longest > 2);
}

int main(int argc, char **argv)
{
    (void)argc;
    dl_iterate_phdr(add_module, argv[0]);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = on_sample, .sa_flags = SA_SIGINFO},
              NULL);

    descend(DEEP, SIGUSR1);
    check_stack(8);
    check_signal_frames();
    arcprof_unwind_forget();
    check_coroutine();
    check_garbage();
    return 0;
}
