/* Programs that cancel a thread which spends most of its time in the runtime, and check that the
 * thread ends as it would alone. Each passes with or without the runtime. */
#include "scenario.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>

enum { ROUNDS = 200 };

static void (*step)(void);
static atomic_int steps;
static atomic_bool cleaned_up, is_cancelled;

/* The runtime's handler takes this signal, as it takes a sample. Alone, it is ignored. */
static void get_signal(void)
{
    syscall(SYS_tkill, syscall(SYS_gettid), SIGURG);
}

/* The runtime's wrapper has work to do for this signal. */
static void set_action(void)
{
    sigaction(SIGURG, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

static void clean_up(void *unused)
{
    (void)unused;
    sigset_t mask;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && !sigismember(&mask, SIGUSR1));
    cleaned_up = true;
}

/* The C library also makes a thread's cancellation asynchronous while the thread waits. */
static void *step_until_cancelled(void *unused)
{
    pthread_cleanup_push(clean_up, NULL);
    // NOLINTNEXTLINE(cert-pos47-c,concurrency-thread-canceltype-asynchronous): it is the subject
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;; steps++)
        step();
    pthread_cleanup_pop(0);
    return unused;
}

static void *return_a_value(void *unused)
{
    (void)unused;
    return &steps;
}

static void cancel(void *(*start)(void *))
{
    /* A thread that ends with no result of its own would show the last thread's. */
    in_thread(return_a_value);
    steps = 0;
    cleaned_up = is_cancelled = false;
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, start, NULL) == 0);
    while (steps < 2)
        usleep(100);
    CHECK(pthread_cancel(thread) == 0);
    is_cancelled = true;
    void *result;
    CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED && cleaned_up);
}

static void cancel_during(void (*work)(void))
{
    step = work;
    for (int round = 0; round < ROUNDS; round++)
        cancel(step_until_cancelled);
}

static void in_a_signal_handler(void)
{
    cancel_during(get_signal);
}

static void in_a_wrapper(void)
{
    cancel_during(set_action);
}

EMPTY(callee)
THOUSAND_ARCS(make_arcs, callee)

/* The runtime takes samples and grows its tables here, and none of that may end the thread. */
static void *work_with_a_request_pending(void *unused)
{
    while (!is_cancelled)
        steps++;
    make_arcs();
    SPIN_MS(100);
    pthread_cleanup_push(clean_up, NULL);
    pthread_testcancel();
    pthread_cleanup_pop(0);
    return unused;
}

static void deferred(void)
{
    cancel(work_with_a_request_pending);
}

SCENARIOS(SCENARIO(in_a_signal_handler), SCENARIO(in_a_wrapper), SCENARIO(deferred))
