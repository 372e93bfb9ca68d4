/* Programs that get in the way of the sampler, or that it could get in the way of. */
#include "scenario.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

BUSY(work, 200)
BUSY(brief, 0.5)
BUSY(major, 37.5)
BUSY(minor, 12.5)

static void resets_handlers(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    work();
}

static volatile sig_atomic_t urgent;

KEEP void on_urgent(int number, siginfo_t *info, void *context)
{
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    urgent += context && info->si_pid == getpid() && sigismember(&mask, number) &&
              !sigismember(&mask, SIGUSR1);
}

static void own_sigurg(void)
{
    struct sigaction action = {.sa_sigaction = on_urgent, .sa_flags = SA_SIGINFO}, old;
    CHECK(sigaction(SIGURG, &action, &old) == 0 && old.sa_handler == SIG_DFL);
    CHECK(sigaction(SIGURG, NULL, &old) == 0 && old.sa_sigaction == on_urgent);
    work();
    raise(SIGURG);
    kill(getpid(), SIGURG);
    CHECK(urgent == 2);

    sigset_t mask;
    sigfillset(&mask);
    sigprocmask(SIG_BLOCK, &mask, &mask);
    SPIN_MS(10);
    CHECK(ppoll(NULL, 0, &(struct timespec){0, 1000}, &mask) == 0);
}

static void blocks_then_handles(void)
{
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGURG);
    sigprocmask(SIG_BLOCK, &mask, &mask);
    work();
    sigaction(SIGURG, &(struct sigaction){.sa_sigaction = on_urgent, .sa_flags = SA_SIGINFO}, NULL);
    raise(SIGURG);
    CHECK(urgent == 0);
    sigsuspend(&mask);
    CHECK(urgent == 1);
}

static void small_signal_stack(void)
{
    static char memory[2048];
    stack_t old;
    CHECK(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, &old) == 0);
    CHECK(old.ss_flags == SS_DISABLE);
    work();
    CHECK(sigaltstack(NULL, &old) == 0 && old.ss_sp == memory);
}

static sigset_t all;

KEEP void *check_mask(void *unused)
{
    sigset_t mask;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, SIGURG));
    return unused;
}

static void waits_for_signals(void)
{
    int number;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    in_thread(check_mask);
    work();
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) == -1);
    sigset_t none;
    sigemptyset(&none);
    CHECK(ppoll(NULL, 0, &(struct timespec){0, 1000}, &none) == 0);
    kill(getpid(), SIGURG);
    CHECK(sigwait(&all, &number) == 0 && number == SIGURG);
}

static void blocks_by_system_call(void)
{
    sigfillset(&all);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, 8);
    work();
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &all, NULL, 8);
    major();
    minor();
}

KEEP void *run_briefly(void *unused)
{
    brief();
    return unused;
}

static void short_threads(void)
{
    for (int i = 0; i < 1000; i++)
        in_thread(run_briefly);
}

static void short_children(void)
{
    for (int i = 0; i < 1000; i++)
        in_child(brief);
}

__attribute__((no_instrument_function)) KEEP void *uninstrumented(void *unused)
{
    prctl(PR_SET_NAME, "quiet");
    SPIN_MS(200);
    return unused;
}

static void thread_without_hook(void)
{
    in_thread(uninstrumented);
}

KEEP void populate(void)
{
    enum { SIZE = 16 << 20 };
    double start, now;
    READ_CPU_MS(start);
    do {
        munmap(mmap(NULL, SIZE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
               SIZE);
        READ_CPU_MS(now);
    } while (now - start < 200);
}

static void kernel_time(void)
{
    populate();
    work();
    NO_TAIL_CALL();
}

static void fifty_ms(void)
{
    major();
    minor();
}

KEEP void deep(int depth)
{
    volatile char frame[1000] = {0};
    if (depth > 0)
        deep(depth - 1);
    else
        work();
    frame[1] = frame[0];
}

static void deep_stack(void)
{
    deep((int)amount);
}

/* Runs fifty_ms as a container might, with perf events forbidden. */
static void without_perf(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}) == 0);
    setenv("ARCPROF_HZ", "10000", 1);
    execl("/proc/self/exe", "sampling", "fifty_ms", (char *)NULL);
}

SCENARIOS(SCENARIO(resets_handlers), SCENARIO(own_sigurg), SCENARIO(blocks_then_handles),
          SCENARIO(small_signal_stack), SCENARIO(waits_for_signals),
          SCENARIO(blocks_by_system_call), SCENARIO(short_threads), SCENARIO(short_children),
          SCENARIO(thread_without_hook), SCENARIO(kernel_time), SCENARIO(fifty_ms),
          SCENARIO(deep_stack), SCENARIO(without_perf))
