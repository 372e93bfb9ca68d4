/* x86: traps after every instruction of a workload, keeps the true stack by watching calls and
 * returns, and compares the walker's stack with it. Prints the steps, the cut and the wrong. */
#include "modules.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MAX_DEPTH 64
#define TRAP_FLAG 0x100

static struct call {
    uintptr_t slot, return_address;
} calls[MAX_DEPTH];
static size_t depth;
static volatile sig_atomic_t stepping;
static long steps, cut_steps, wrong_steps;

static void track_calls(uintptr_t pc, uintptr_t sp)
{
    static uintptr_t last_pc, last_sp;
    while (depth > 0 && calls[depth - 1].slot < sp)
        depth--;
    uintptr_t top = *(uintptr_t *)sp;
    if (sp == last_sp - sizeof sp && top - last_pc - 2 < 6 && top != pc)
        calls[depth++] = (struct call){sp, top};
    last_pc = pc;
    last_sp = sp;
}

static void on_trap(int number, siginfo_t *info, void *opaque)
{
    (void)info;
    ucontext_t *context = opaque;
    if (number == SIGUSR1)
        context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
    if (!stepping)
        context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    track_calls(arcprof_context_pc(context), arcprof_context_sp(context));

    uintptr_t frames[MAX_DEPTH];
    bool cut;
    size_t count = arcprof_unwind(context, find_table, frames, MAX_DEPTH, &cut);
    bool wrong = !cut && count <= depth;
    for (size_t i = 1; i < count && i <= depth; i++)
        wrong |= frames[i] + 1 != calls[depth - i].return_address;
    steps++;
    cut_steps += cut;
    wrong_steps += wrong;
}

static int compare(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* An over-aligned local beside an array of variable length needs a realigned frame. */
__attribute__((noinline)) static int realigned(int count)
{
    _Alignas(64) char title[64];
    char words[count][16];
    for (int i = 0; i < count; i++)
        snprintf(words[i], sizeof words[i], "%g", (i * 7 % count) / 3.0);
    qsort(words, (size_t)count, sizeof words[0], compare);
    return snprintf(title, sizeof title, "%s", words[0]);
}

__attribute__((noinline)) static int workload(int level)
{
    volatile char large[9000];
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    large[level] = (char)(level == 0 ? realigned(level + stepping * 6) : workload(level - 1));
    return large[level];
}

#ifdef __x86_64__
/* Calls `callee` from a frame that only expressions describe. As in OpenSSL, the old SP is stored
 * in the aligned frame; here it is also scrambled, with a key in rbx, which callees save and
 * change. */
int call_from_odd_frame(int argument, int (*callee)(int));
__asm__(".text\n"
        "call_from_odd_frame: .cfi_startproc\n"
        "push %rbx; .cfi_adjust_cfa_offset 8; .cfi_offset rbx, -16\n"
        "mov %rsp, %rax; .cfi_def_cfa_register rax\n"
        "sub $64, %rsp; and $-64, %rsp; mov $0x5a5a, %ebx\n"
        "mov %rax, 8(%rsp); xor %rbx, 8(%rsp)\n"
        /* CFA = (*(rsp + 8) ^ rbx) + 16, and the return address is at CFA - 8. */
        ".cfi_escape 0x0f, 8, 0x77, 8, 0x06, 0x73, 0, 0x27, 0x23, 16\n"
        ".cfi_escape 0x10, 16, 2, 0x38, 0x1c\n"
        "call *%rsi\n"
        "xor 8(%rsp), %rbx; .cfi_def_cfa_register rbx\n"
        "mov %rbx, %rsp; .cfi_def_cfa_register rsp\n"
        "pop %rbx; .cfi_def_cfa_offset 8; .cfi_restore rbx\n"
        "ret; .cfi_endproc");
#else
#define call_from_odd_frame(argument, callee) (callee)(argument)
#endif

int main(int argc, char **argv)
{
    (void)argc;
    dl_iterate_phdr(add_module, argv[0]);
    struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    stepping = 1;
    raise(SIGUSR1);
    call_from_odd_frame(3, workload);
    stepping = 0;
    printf("%ld %ld %ld\n", steps, cut_steps, wrong_steps);
    return 0;
}
