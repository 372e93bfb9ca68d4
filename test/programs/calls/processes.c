/* Threads, signals, children and plugins. Most scenarios make ten thousand rounds of work(). */
#include "work.h"

#include <dlfcn.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/time.h>

enum { THREADS = 4 };

KEEP void indirect_tail(void)
{
    pointer();
}

/* One site calls a function often, both through a pointer and through a tail call. */
static void frequent_callers(void)
{
    static void (*volatile const targets[])(void) = {pointed_to, indirect_tail};
    for (int i = 0; i < 30000; i++)
        targets[i >= 10000 && i % 2]();
    NO_TAIL_CALL();
}

static void plain(void)
{
    work(10000);
}

KEEP void *first_thread(void *unused)
{
    work(3000);
    return unused;
}

KEEP void *second_thread(void *unused)
{
    work(7000);
    return unused;
}

static void two_threads(void)
{
    in_thread(first_thread);
    in_thread(second_thread);
}

KEEP void *short_thread(void *unused)
{
    work(50);
    return unused;
}

static void many_threads(void)
{
    for (int i = 0; i < 200; i++)
        in_thread(short_thread);
}

static pthread_barrier_t start_line;

KEEP void *racer(void *unused)
{
    pthread_barrier_wait(&start_line);
    work(amount);
    return unused;
}

static void racing_threads(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&start_line, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, racer, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

/* All of these are alive at once, so each needs counters of its own. */
static void crowd(void)
{
    enum { CROWD = 3000 };
    static pthread_t threads[CROWD];
    pthread_barrier_init(&start_line, NULL, CROWD);
    for (int i = 0; i < CROWD; i++)
        CHECK(pthread_create(&threads[i], NULL, racer, NULL) == 0);
    for (int i = 0; i < CROWD; i++)
        pthread_join(threads[i], NULL);
}

static volatile sig_atomic_t signal_count;

KEEP void on_signal(int number)
{
    (void)number;
    work(1);
    signal_count++;
}

/* The handler uses the sites that it interrupts. Prints the rounds of work, and the signals. */
static void signals(void)
{
    long rounds = 0;
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL) == 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (; signal_count < 500; rounds += 1000)
        work(1000);
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_IGN}, NULL) == 0);
    printf("%ld %d\n", rounds + signal_count, signal_count);
}

static void wait_for(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* Parent and child run the same sites at once, with no function entered since the fork. */
static void race_with(pid_t (*start_child)(void))
{
    work(amount);
    pid_t child = start_child();
    work(amount);
    if (child == 0)
        _exit(0);
    wait_for(child);
    work(amount);
}

static void with_fork(void)
{
    race_with(fork);
}

static void without_fork_handlers(void)
{
    race_with(_Fork);
}

static pid_t fork_by_clone(void)
{
    return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

static void with_clone(void)
{
    race_with(fork_by_clone);
}

static char *const plain_command[] = {"again", "plain", NULL};

static void with_exec(void)
{
    pid_t child;
    work(10000);
    CHECK(posix_spawn(&child, "/proc/self/exe", NULL, NULL, plain_command, environ) == 0);
    wait_for(child);
    work(10000);
    execv("/proc/self/exe", plain_command);
    CHECK(!"reached");
}

/* Its only call of getppid() is the one that binds it. */
static void killed(void)
{
    work(10000);
    CHECK(getppid() > 0);
    raise(SIGKILL);
}

static void sampled(void)
{
    work(amount);
    NO_TAIL_CALL();
}

EMPTY(callback)

KEEP void use_plugin(const char *path, int count)
{
    void *plugin = dlopen(path, RTLD_LAZY);
    CHECK(plugin);
    void (*library_work)(void (*)(void)) = (void (*)(void (*)(void)))dlsym(plugin, "library_work");
    for (int i = 0; i < count; i++)
        library_work(callback);
    CHECK(dlclose(plugin) == 0);
}

static pthread_barrier_t turn;
static void (*volatile shared_work)(void (*)(void));

KEEP void *plugin_thread(void *unused)
{
    for (int round = 0; round < 2; round++) {
        pthread_barrier_wait(&turn);
        for (int i = 0; i < 5000; i++)
            shared_work(callback);
        pthread_barrier_wait(&turn);
    }
    return unused;
}

/* One thread replaces the plugin that another has been calling. */
static void plugins_of_another_thread(void)
{
    pthread_t thread;
    pthread_barrier_init(&turn, NULL, 2);
    CHECK(pthread_create(&thread, NULL, plugin_thread, NULL) == 0);
    for (int round = 0; round < 2; round++) {
        void *plugin = dlopen(round ? "./second.so" : "./first.so", RTLD_LAZY);
        CHECK(plugin);
        shared_work = (void (*)(void (*)(void)))dlsym(plugin, "library_work");
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
        CHECK(dlclose(plugin) == 0);
    }
    CHECK(pthread_join(thread, NULL) == 0);
}

static void load_second(void)
{
    use_plugin("./second.so", 7);
}

/* The two take turns at one address, and a child loads one of its own. */
static void plugins(void)
{
    for (int i = 0; i < 3; i++) {
        use_plugin("./first.so", 5000);
        use_plugin("./second.so", 6000);
    }
    in_child(load_second);
}

static void other_namespace(void)
{
    use_plugin("./first.so", 1);
    CHECK(dlmopen(LM_ID_NEWLM, "./first.so", RTLD_NOW));
}

/* These come from the runtime that `record` preloads. */
__attribute__((weak)) void arcprof_start(void), arcprof_stop(void), arcprof_reset(void);

static void stop_and_start(void)
{
    work(3000);
    arcprof_stop();
    work(5000);
    in_thread(short_thread);
    in_child(plain);
    arcprof_start();
    in_thread(second_thread);
}

static void reset(void)
{
    work(5000);
    in_thread(short_thread);
    arcprof_reset();
    two_threads();
}

SCENARIOS(SCENARIO(plain), SCENARIO(frequent_callers), SCENARIO(two_threads),
          SCENARIO(many_threads), SCENARIO(racing_threads), SCENARIO(crowd), SCENARIO(signals),
          SCENARIO(with_fork), SCENARIO(without_fork_handlers), SCENARIO(with_clone),
          SCENARIO(with_exec), SCENARIO(killed), SCENARIO(plugins), SCENARIO(other_namespace),
          SCENARIO(plugins_of_another_thread), SCENARIO(sampled), SCENARIO(stop_and_start),
          SCENARIO(reset))
