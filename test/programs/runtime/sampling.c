/* Programs that get in the way of the sampler, or that it could get in the way of. */
#include "scenario.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

BUSY(work, 200)
BUSY(brief, 0.5)
BUSY(major, 37.5)
BUSY(minor, 12.5)

static void blocks_by_system_call(void)
{
    sigset_t all;
    sigfillset(&all);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, 8);
    for (int i = 0; i < 4; i++)
        work();
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &all, NULL, 8);
    SPIN_MS(200);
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
    SPIN_MS(800);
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
    } while (now - start < 600);
}

static void kernel_time(void)
{
    populate();
    for (int i = 0; i < 3; i++)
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

KEEP void *work_for_3_ms(void *unused)
{
    SPIN_MS(3);
    return unused;
}

static void threads_of_3_ms(void)
{
    for (int i = 0; i < 400; i++)
        in_thread(work_for_3_ms);
}

/* 96% of the time is in compute(), and the rest in system calls all along the way. */
KEEP void compute(void)
{
    SPIN_MS(2.4);
}

KEEP void call_kernel(void)
{
    double start, now;
    READ_CPU_MS(start);
    do
        READ_CPU_MS(now);
    while (now - start < 0.1);
}

/* Runs for as many seconds as the second argument says. */
static void mostly_computing(void)
{
    for (long i = 0; i < 400 * amount; i++) {
        compute();
        call_kernel();
    }
}

KEEP void *wait_for_ever(void *unused)
{
    pause();
    return unused;
}

/* Prints how many small threads start, up to the second argument, and then how many timers. */
static void uses_up_its_limits(void)
{
    long threads = 0, timers = 0;
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 64 << 10);
    work();
    while (threads < amount && pthread_create(&thread, &small, wait_for_ever, NULL) == 0)
        threads++;
    usleep(100000);
    for (timer_t timer; timers < amount && timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0;)
        timers++;
    dprintf(STDOUT_FILENO, "%ld %ld\n", threads, timers);
}

SCENARIOS(SCENARIO(blocks_by_system_call), SCENARIO(short_threads), SCENARIO(short_children),
          SCENARIO(thread_without_hook), SCENARIO(kernel_time), SCENARIO(fifty_ms),
          SCENARIO(deep_stack), SCENARIO(threads_of_3_ms), SCENARIO(mostly_computing),
          SCENARIO(uses_up_its_limits))
