/* Samples the functions of frames.c, under an emulator that takes a signal at any instruction, and
 * checks each caller. Prints the distinct addresses sampled, the cut stacks and the wrong ones. */
#include "frames.h"
#include "modules.h"

#include <signal.h>
#include <stdio.h>
#include <time.h>

enum { SAMPLES = 5000, MAX_DEPTH = 32, MAX_CODE_SIZE = 1 << 13 };

int main(int argc, char **argv);

#define CALL(caller, callee) {(uintptr_t)(caller), (uintptr_t)(callee)}

struct call {
    uintptr_t caller, callee;
};

/* Without optimisation there are no tail calls, so both kinds of caller are true. */
static const struct call calls[] = {CALL(main, top),
                                    CALL(top, with_array),
                                    CALL(with_array, exits_early),
                                    CALL(exits_early, saves_registers),
                                    CALL(saves_registers, switches),
                                    CALL(switches, jumps_on),
                                    CALL(switches, jumps_through_pointer),
                                    CALL(jumps_on, jumps_through_pointer),
                                    CALL(switches, with_vectors),
                                    CALL(jumps_through_pointer, with_vectors),
                                    CALL(with_vectors, leaf_with_frame),
                                    CALL(top, leaf),
                                    CALL(jumps_on, leaf),
                                    CALL(jumps_through_pointer, leaf)};
enum { CALL_COUNT = sizeof calls / sizeof *calls, MAX_FUNCTION_SIZE = 512 };

static volatile sig_atomic_t samples;
static int addresses, cut_stacks, wrong_stacks;
static timer_t timer;

/* The functions of frames.c may have no unwind tables. */
static uintptr_t function_of(uintptr_t address)
{
    struct arcprof_memory memory = {0};
    struct arcprof_fde fde;
    if (arcprof_fde_find(&modules[0].table, &memory, address, &fde))
        return fde.start;
    uintptr_t start = 0;
    for (size_t i = 0; i < CALL_COUNT; i++)
        if (calls[i].callee <= address && calls[i].callee > start)
            start = calls[i].callee;
    return address - start < MAX_FUNCTION_SIZE ? start : 0;
}

static bool is_true_call(uintptr_t caller, uintptr_t callee)
{
    for (size_t i = 0; i < CALL_COUNT; i++)
        if (calls[i].caller == caller && calls[i].callee == callee)
            return true;
    return false;
}

static void check_stack(const ucontext_t *context)
{
    static bool is_seen[MAX_CODE_SIZE];
    uintptr_t frames[MAX_DEPTH];
    bool cut;
    size_t count = arcprof_unwind(context, find_table, frames, MAX_DEPTH, &cut), i = 0;
    while (i + 1 < count && is_true_call(function_of(frames[i + 1]), function_of(frames[i])))
        i++;
    bool is_whole = function_of(frames[i]) == (uintptr_t)main;
    cut_stacks += !is_whole && i + 1 == count;
    wrong_stacks += !is_whole && i + 1 < count;
    addresses += !is_seen[frames[0] % MAX_CODE_SIZE];
    is_seen[frames[0] % MAX_CODE_SIZE] = true;
    samples++;
}

static void start_timer(void)
{
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 200000}, NULL);
}

static void on_alarm(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    if (function_of(arcprof_context_pc(context)) != (uintptr_t)start_timer &&
        function_of(arcprof_context_pc(context)) != 0 && samples < SAMPLES)
        check_stack(context);
    if (samples < SAMPLES)
        start_timer();
}

int main(int argc, char **argv)
{
    (void)argc;
    dl_iterate_phdr(add_module, argv[0]);
    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = on_alarm, .sa_flags = SA_SIGINFO}, NULL);
    timer_create(CLOCK_MONOTONIC, NULL, &timer);
    start_timer();
    for (int n = 0; samples < SAMPLES; n = (n + 1) % 1000)
        top(n);
    printf("%d %d %d\n", addresses, cut_stacks, wrong_stacks);
    return 0;
}
