/* Calls that are hard to count, and state that counting them must not disturb. */
#include "scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>

EMPTY(leaf)
EMPTY(other_leaf)
THOUSAND_ARCS(thousand_arcs, leaf)

static volatile sig_atomic_t alarms;

KEEP void on_alarm(int number)
{
    alarms += number == SIGALRM;
    thousand_arcs();
    TEN_TIMES(TEN_TIMES(other_leaf();))
    NO_TAIL_CALL();
}

KEEP void *count_under_alarms(void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    for (int i = 0; i < 10; i++)
        thousand_arcs();
    return unused;
}

/* The handler shares arcs with the code that it interrupts, in tables that are still growing. */
static void signal_handlers(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (int i = 0; i < 300; i++)
        in_thread(count_under_alarms);
    printf("%d\n", (int)alarms);
}

static void keeps_errno(void)
{
    errno = EDOM;
    thousand_arcs();
    CHECK(errno == EDOM);
}

/* GCC keeps this function's incoming stack pointer in r10 across the hook. */
KEEP long realigned(int length, long b, long c, long d, long e, long f, long on_stack)
{
    _Alignas(64) volatile char aligned[64] = {1};
    volatile char variable[length];
    variable[0] = aligned[0];
    return variable[0] + b + c + d + e + f + on_stack;
}

static void keeps_r10(void)
{
    TEN_TIMES(TEN_TIMES(CHECK(realigned(8, 2, 3, 4, 5, 6, 7) == 28);))
}

static pthread_key_t key;

KEEP void destroy_again(void *value)
{
    leaf();
    pthread_setspecific(key, value);
}

KEEP void *set_key(void *unused)
{
    pthread_setspecific(key, &key);
    return unused;
}

static void thread_destructors(void)
{
    pthread_key_create(&key, destroy_again);
    for (int i = 0; i < 100; i++)
        in_thread(set_key);
}

KEEP void *spin_for_ever(void *unused)
{
    for (;;)
        thousand_arcs();
    return unused;
}

static void exit_beside_threads(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, spin_for_ever, NULL);
    other_leaf();
    usleep(5000);
}

/* These ways to fork skip the handlers of pthread_atfork(). */
static void raw_fork(void)
{
    int is_parent = _Fork() > 0 && syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) > 0;
    for (int i = 0; i < 5000; i++)
        thousand_arcs();
    if (!is_parent)
        exit(0);
    CHECK(wait(NULL) > 0 && wait(NULL) > 0 && access("gmon.out", F_OK) != 0);
}

static void use_plugin(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin);
    ((void (*)(int))dlsym(plugin, "lib_run"))(path[2] == 'a' ? 1 : 2);
    dlclose(plugin);
}

static long turn;

static void use_next_plugin(void)
{
    use_plugin(turn % 2 ? "./alpha.so" : "./beta.so");
}

static void plugins_in_turn(void)
{
    for (turn = 0; turn < amount; turn++)
        use_next_plugin();
}

KEEP void *load_repeatedly(void *unused)
{
    for (long i = 0; i < amount; i++) {
        size_t size = (size_t)(1 + i % 7) << 12; /* moves the plugin about */
        void *obstacle = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        use_plugin("./alpha.so");
        munmap(obstacle, size);
    }
    return unused;
}

static void plugins_in_threads(void)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&threads[i], NULL, load_repeatedly, NULL) == 0);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void plugins_in_children(void)
{
    for (turn = 0; turn < amount; turn++)
        in_child(use_next_plugin);
}

/* Neither the file nor the address space can grow, and each thread has tables to make. */
KEEP void *fill_tables(void *barrier)
{
    pthread_barrier_wait(barrier);
    thousand_arcs();
    pthread_barrier_wait(barrier);
    return NULL;
}

static void no_memory(void)
{
    enum { THREADS = 20 };
    pthread_t threads[THREADS];
    pthread_barrier_t barrier;
    struct rlimit limit;
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, fill_tables, &barrier) == 0);
    getrlimit(RLIMIT_AS, &limit);
    setrlimit(RLIMIT_AS, &(struct rlimit){0, limit.rlim_max});
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    setrlimit(RLIMIT_AS, &limit);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

SCENARIOS(SCENARIO(signal_handlers), SCENARIO(keeps_errno), SCENARIO(keeps_r10),
          SCENARIO(thread_destructors), SCENARIO(exit_beside_threads), SCENARIO(raw_fork),
          SCENARIO(plugins_in_turn), SCENARIO(plugins_in_threads), SCENARIO(plugins_in_children),
          SCENARIO(no_memory))
