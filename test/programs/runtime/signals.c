/* Programs that check that their signals, masks and signal stacks are as they would be alone. Each
 * calls work() once, and passes with or without the runtime. */
#include "scenario.h"

#include <errno.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>

enum { PAGE = 4096, KERNEL_MASK_SIZE = 8 };

BUSY(work, 200)

static sigset_t set_of(int number)
{
    sigset_t set;
    sigemptyset(&set);
    if (number == 0)
        sigfillset(&set);
    else
        sigaddset(&set, number);
    return set;
}

static void change_mask(int how, int number)
{
    sigset_t set = set_of(number);
    CHECK(pthread_sigmask(how, &set, NULL) == 0);
}

/* Asks both the C library and the kernel. */
static int is_blocked(int number)
{
    sigset_t told, real = set_of(SIGHUP);
    // NOLINTBEGIN(bugprone-signal-handler): only a failed check prints
    CHECK(sigprocmask(SIG_BLOCK, NULL, &told) == 0);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &real, KERNEL_MASK_SIZE) == 0);
    CHECK(sigismember(&told, number) == sigismember(&real, number));
    // NOLINTEND(bugprone-signal-handler)
    return sigismember(&real, number);
}

static void resets_handlers(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    work();
}

/* As Chromium does before exec, with the C library's own signals too. */
static void resets_by_system_call(void)
{
    static const long default_action[4];
    change_mask(SIG_BLOCK, 0);
    for (int number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, default_action, NULL, KERNEL_MASK_SIZE);
    work();
}

static volatile sig_atomic_t handled;

KEEP void on_urgent(int number, siginfo_t *info, void *context)
{
    handled += context && info->si_pid == getpid() && is_blocked(number) && !is_blocked(SIGUSR1);
}

static void own_sigurg(void)
{
    struct sigaction action = {.sa_sigaction = on_urgent, .sa_flags = SA_SIGINFO}, old;
    CHECK(sigaction(SIGURG, &action, &old) == 0 && old.sa_handler == SIG_DFL);
    CHECK(sigaction(SIGURG, NULL, &old) == 0 && old.sa_sigaction == on_urgent);
    work();
    raise(SIGURG);
    kill(getpid(), SIGURG);
    CHECK(handled == 2);

    sigset_t mask = set_of(0);
    sigprocmask(SIG_BLOCK, &mask, &mask);
    SPIN_MS(10);
    CHECK(ppoll(NULL, 0, &(struct timespec){0, 1000}, &mask) == 0);
}

static void blocks_and_handles(void)
{
    sigset_t mask = set_of(SIGURG);
    sigaction(SIGURG, &(struct sigaction){.sa_sigaction = on_urgent, .sa_flags = SA_SIGINFO}, NULL);
    sigprocmask(SIG_BLOCK, &mask, &mask);
    raise(SIGURG);
    work();
    CHECK(handled == 0);
    sigsuspend(&mask);
    CHECK(handled == 1);
}

static void reads_a_signalfd(void)
{
    sigset_t all = set_of(0);
    sigprocmask(SIG_BLOCK, &all, NULL);
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    struct signalfd_siginfo info[2];
    kill(getpid(), SIGURG);
    work();
    CHECK(read(fd, info, sizeof info) == sizeof info[0] && info[0].ssi_code == SI_USER);
}

KEEP void *check_mask(void *unused)
{
    CHECK(is_blocked(SIGURG));
    return unused;
}

static void waits_for_signals(void)
{
    int number;
    sigset_t all = set_of(0), none;
    sigemptyset(&none);
    sigprocmask(SIG_BLOCK, &all, NULL);
    in_thread(check_mask);
    work();
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) == -1);
    CHECK(ppoll(NULL, 0, &(struct timespec){0, 1000}, &none) == 0);
    kill(getpid(), SIGURG);
    CHECK(sigwait(&all, &number) == 0 && number == SIGURG);
}

static void jumps_between_masks(void)
{
    static sigjmp_buf unblocked, blocked;
    if (sigsetjmp(unblocked, 1) == 0) {
        change_mask(SIG_BLOCK, 0);
        siglongjmp(unblocked, 1);
    }
    CHECK(!is_blocked(SIGURG));
    change_mask(SIG_BLOCK, SIGURG);
    if (sigsetjmp(blocked, 1) == 0) {
        change_mask(SIG_UNBLOCK, SIGURG);
        siglongjmp(blocked, 1);
    }
    CHECK(is_blocked(SIGURG));
    work();
}

/* grep has no runtime, and reads its own mask from the kernel. SIGURG is bit 22. */
static void passes_its_mask_on(void)
{
    static char *const grep[] = {"grep", "-q", "^SigBlk:.0000000000400000$", "/proc/self/status",
                                 NULL};
    int status;
    pid_t child = vfork(); // NOLINT(*.insecureAPI.vfork,*-unsafe-functions): under test
    if (child == 0) {
        change_mask(SIG_BLOCK, SIGURG); // NOLINT(clang-analyzer-unix.Vfork): as shells do
        execvp(grep[0], grep);
        _exit(1);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0 && !is_blocked(SIGURG));
    change_mask(SIG_BLOCK, SIGURG);
    CHECK(posix_spawnp(&child, grep[0], NULL, NULL, grep, environ) == 0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    work();
}

static volatile int is_done;

KEEP void *change_group_and_wait(void *unused)
{
    while (!is_done) {
        CHECK(setgid(getgid()) == 0);
        usleep(5000);
    }
    pause();
    return unused;
}

/* The C library signals every thread for setgid(), and one for pthread_cancel(). */
static void uses_the_librarys_signals(void)
{
    pthread_t thread;
    void *result;
    change_mask(SIG_BLOCK, 0);
    CHECK(pthread_create(&thread, NULL, change_group_and_wait, NULL) == 0);
    work();
    is_done = 1;
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    CHECK(result == PTHREAD_CANCELED);
}

/* `size` bytes above a page that faults. */
static stack_t set_signal_stack(size_t size)
{
    char *guard = mmap(NULL, PAGE + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t stack = {.ss_sp = guard + PAGE, .ss_size = size}, old;
    CHECK(mprotect(stack.ss_sp, size, PROT_READ | PROT_WRITE) == 0);
    CHECK(sigaltstack(&stack, &old) == 0 && old.ss_flags == SS_DISABLE);
    return stack;
}

static void handle_on_stack(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK | flags}, old;
    CHECK(sigaction(number, &action, NULL) == 0 && sigaction(number, NULL, &old) == 0);
    CHECK(old.sa_handler == handler && !(old.sa_flags & SA_SIGINFO));
    CHECK(!sigismember(&old.sa_mask, SIGURG));
}

static void tiny_signal_stack(void)
{
    stack_t stack = set_signal_stack(2048), old;
    work();
    CHECK(sigaltstack(NULL, &old) == 0 && old.ss_sp == stack.ss_sp && old.ss_flags == 0);
}

static stack_t own_stack;

/* Leaves 1 KiB of the stack for work(). */
KEEP void fill_signal_stack(int number)
{
    stack_t now;
    CHECK(sigaltstack(NULL, &now) == 0 && now.ss_sp == own_stack.ss_sp);
    CHECK(now.ss_flags == SS_ONSTACK && sigaltstack(&own_stack, NULL) == -1 && errno == EPERM);
    CHECK(is_blocked(number) && !is_blocked(SIGURG));
    size_t left = (uintptr_t)&now - (uintptr_t)own_stack.ss_sp;
    CHECK(left < own_stack.ss_size);
    volatile char *rest = __builtin_alloca(left - 1024);
    work();
    rest[0] = 0;
}

KEEP void do_nothing(int number)
{
    (void)number;
}

static void full_signal_stack(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now); /* binds the function while there is room */
    own_stack = set_signal_stack(64 << 10);
    handle_on_stack(SIGUSR1, fill_signal_stack, 0);
    raise(SIGUSR1);
    CHECK(signal(SIGUSR1, do_nothing) == fill_signal_stack);
}

KEEP void use_much_stack(int number)
{
    volatile char scratch[3 << 20];
    for (long i = sizeof scratch - 1; i >= 0; i -= PAGE)
        scratch[i] = (char)number;
    CHECK(is_blocked(number) && !is_blocked(SIGUSR2));
    handled++;
}

static pthread_barrier_t has_started;

KEEP void *wait_for_two_signals(void *unused)
{
    sigset_t mask = set_of(SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &mask, &mask);
    pthread_barrier_wait(&has_started);
    for (int count = 1; count <= 2; count++) {
        sigsuspend(&mask);
        CHECK(handled == count);
        pthread_barrier_wait(&has_started);
    }
    return unused;
}

/* With no alternate stack, such a handler may use the thread's whole stack. The thread is older
 * than the handler. */
static void large_handlers(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 4 << 20);
    pthread_barrier_init(&has_started, NULL, 2);
    CHECK(pthread_create(&thread, &attributes, wait_for_two_signals, NULL) == 0);
    pthread_barrier_wait(&has_started);
    handle_on_stack(SIGUSR1, use_much_stack, 0);
    for (int count = 1; count <= 2; count++) {
        pthread_kill(thread, SIGUSR1);
        pthread_barrier_wait(&has_started);
    }
    pthread_join(thread, NULL);
    signal(SIGURG, use_much_stack);
    raise(SIGURG);
    CHECK(handled == 3);
    work();
}

static sigjmp_buf recovery;

KEEP void recover(int number)
{
    siglongjmp(recovery, number);
}

KEEP void overflow(volatile char *above)
{
    volatile char frame[PAGE / 2];
    frame[0] = *above;
    if (frame[0] == 0)
        overflow(frame);
    frame[1] = 0;
}

static void overflows_its_stack_twice(void)
{
    set_signal_stack(64 << 10);
    handle_on_stack(SIGSEGV, recover, 0);
    for (volatile int round = 0; round < 2; round++)
        if (sigsetjmp(recovery, 1) == 0)
            overflow(&(char){0});
    work();
}

SCENARIOS(SCENARIO(resets_handlers), SCENARIO(resets_by_system_call), SCENARIO(own_sigurg),
          SCENARIO(blocks_and_handles), SCENARIO(reads_a_signalfd), SCENARIO(waits_for_signals),
          SCENARIO(jumps_between_masks), SCENARIO(passes_its_mask_on),
          SCENARIO(uses_the_librarys_signals), SCENARIO(tiny_signal_stack),
          SCENARIO(full_signal_stack), SCENARIO(large_handlers),
          SCENARIO(overflows_its_stack_twice))
