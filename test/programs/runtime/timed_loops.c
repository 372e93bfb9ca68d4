/* Loops that a timer drives. Each round has 0.5 ms of read_inputs() and 1.5 ms of control(), times
 * $LOOP_SCALE. The second argument is the period in microseconds. Each loop wakes $LOOP_PHASE
 * microseconds after a tick of the kernel, and works for 0.8 s in all. */
#include "scenario.h"

#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

enum { NS_PER_SECOND = 1000000000, WORK_MS = 800 };

static double scale;
static int rounds_left;
static struct timespec deadline;

KEEP void read_inputs(void)
{
    SPIN_MS(0.45 * scale);
}

KEEP void control(void)
{
    SPIN_MS(1.5 * scale);
}

static double setting(const char *name, double otherwise)
{
    const char *value = getenv(name);
    return value ? strtod(value, NULL) : otherwise;
}

static void advance(long microseconds)
{
    deadline.tv_nsec += microseconds * 1000;
    deadline.tv_sec += deadline.tv_nsec / NS_PER_SECOND;
    deadline.tv_nsec %= NS_PER_SECOND;
}

/* The coarse clock moves at each tick. */
static void begin(void)
{
    struct timespec before, after;
    /* Like a real control loop, it needs priority to keep its times on a busy machine. */
    setpriority(PRIO_PROCESS, 0, -20);
    scale = setting("LOOP_SCALE", 1);
    rounds_left = (int)(WORK_MS / (2 * scale));
    clock_gettime(CLOCK_MONOTONIC_COARSE, &before);
    do
        clock_gettime(CLOCK_MONOTONIC_COARSE, &after);
    while (after.tv_nsec == before.tv_nsec);
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    advance((long)setting("LOOP_PHASE", 0) + amount);
}

static int work(void)
{
    read_inputs();
    control();
    advance(amount);
    return --rounds_left > 0;
}

static int start_timer(void)
{
    begin();
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    struct itimerspec times = {{0, amount * 1000}, deadline};
    CHECK(timerfd_settime(timer, TFD_TIMER_ABSTIME, &times, NULL) == 0);
    return timer;
}

static void sleeping(void)
{
    begin();
    do
        CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == 0);
    while (work());
}

static void reading(void)
{
    int timer = start_timer();
    uint64_t expiries;
    do
        CHECK(read(timer, &expiries, sizeof expiries) == sizeof expiries);
    while (work());
}

static void on_condition(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    begin();
    do
        pthread_cond_clockwait(&never, &mutex, CLOCK_MONOTONIC, &deadline);
    while (work());
}

static void on_futex(void)
{
    static int never;
    begin();
    do
        syscall(SYS_futex, &never, FUTEX_WAIT_BITSET, 0, &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
    while (work());
}

KEEP void *sleep_with_signals_blocked(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    sleeping();
    return unused;
}

static void in_blocking_thread(void)
{
    in_thread(sleep_with_signals_blocked);
}

/* Counts the perf events of the process, each of which is a mapping. */
static int count_perf_events(void)
{
    char line[512];
    int count = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps)
        return -1;
    while (fgets(line, sizeof line, maps))
        count += strstr(line, "[perf_event]") != NULL;
    fclose(maps);
    return count;
}

static pthread_barrier_t turn_is_over, all_are_counted;

/* On a busy machine a thread's first 50 rounds have an event anyway, which hides the lockstep. */
KEEP void *take_a_turn(void *unused)
{
    begin();
    for (int round = 0; round < 100; round++) {
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
        work();
    }
    pthread_barrier_wait(&turn_is_over);
    pthread_barrier_wait(&all_are_counted);
    return unused;
}

/* Prints the perf events that 20 threads hold after each has run such a loop for a while, and those
 * that are left when they have ended. */
static void crowd(void)
{
    enum { THREADS = 20 };
    pthread_t threads[THREADS];
    SPIN_MS(150);
    pthread_barrier_init(&turn_is_over, NULL, 2);
    pthread_barrier_init(&all_are_counted, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_create(&threads[i], NULL, take_a_turn, NULL) == 0);
        pthread_barrier_wait(&turn_is_over);
    }
    printf("%d\n", count_perf_events());
    pthread_barrier_wait(&all_are_counted);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%d\n", count_perf_events());
}

static volatile int loop_has_ended;

KEEP void *run_loop(void *unused)
{
    sleeping();
    loop_has_ended = 1;
    return unused;
}

KEEP void work_beside_loop(void)
{
    while (!loop_has_ended)
        continue;
}

KEEP void work_alone(void)
{
    SPIN_MS(400);
}

static void keep_to_one_cpu(void)
{
    cpu_set_t one_cpu;
    CPU_ZERO(&one_cpu);
    CPU_SET(sched_getcpu(), &one_cpu);
    CHECK(sched_setaffinity(0, sizeof one_cpu, &one_cpu) == 0);
}

/* A loop that runs at every tick hides the ticks from a thread that shares its CPU, though that
 * thread never sleeps. */
static void beside_a_loop(void)
{
    keep_to_one_cpu();
    SPIN_MS(150);
    pthread_t loop;
    CHECK(pthread_create(&loop, NULL, run_loop, NULL) == 0);
    work_beside_loop();
    pthread_join(loop, NULL);
    work_alone();
}

static volatile int has_started;

KEEP void *keep_busy(void *unused)
{
    while (!has_started)
        continue;
    return unused;
}

KEEP void set_up(void)
{
    SPIN_MS(80);
}

KEEP void *set_up_and_loop(void *unused)
{
    has_started = 1;
    usleep(1000);
    set_up();
    sleeping();
    return unused;
}

/* A thread that starts on a busy machine has a perf event for its first 25 ticks, and so for all of
 * its set-up. */
static void after_a_busy_start(void)
{
    keep_to_one_cpu();
    pthread_t rival;
    CHECK(pthread_create(&rival, NULL, keep_busy, NULL) == 0);
    SPIN_MS(30);
    in_thread(set_up_and_loop);
    pthread_join(rival, NULL);
}

SCENARIOS(SCENARIO(sleeping), SCENARIO(reading), SCENARIO(on_condition), SCENARIO(on_futex),
          SCENARIO(in_blocking_thread), SCENARIO(crowd), SCENARIO(beside_a_loop),
          SCENARIO(after_a_busy_start))
