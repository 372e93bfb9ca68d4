/* Calls profil() or sprofil() as its argument says, and prints "NAME VALUE" lines.
 * Each spinning function has a section of its own, so the linker gives its bounds. */
#include "spin.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/profil.h>
#include <unistd.h>

/* <unistd.h> hides it at this POSIX level, and would forbid a null buffer. */
int profil(unsigned short *buffer, size_t bytes, size_t offset, unsigned scale);

extern char __start_major_code[], __stop_major_code[], __start_minor_code[], __stop_minor_code[];

KEEP __attribute__((section("major_code"), aligned(16))) void major(int ms)
{
    SPIN_MS(ms);
}

KEEP __attribute__((section("minor_code"), aligned(16))) void minor(int ms)
{
    SPIN_MS(ms);
}

/* The bins start far below the code, where a 32-bit product of distance and scale would wrap. */
enum { DISTANCE = 1 << 18, BIN_COUNT = DISTANCE };
static unsigned short bins[BIN_COUNT];
static size_t offset;
static unsigned scale = 0x10000;

static void start(void)
{
    offset = (uintptr_t)__start_major_code - DISTANCE;
    if (profil(bins, sizeof bins, offset, scale) != 0)
        exit(2);
}

static size_t bin_of(const char *address)
{
    return (size_t)((uint64_t)((uintptr_t)address - offset) / 2 * scale / 65536);
}

static long sum(size_t first, size_t last)
{
    long ticks = 0;
    for (size_t i = first; i <= last; i++)
        ticks += bins[i];
    return ticks;
}

static void print_ticks(void)
{
    printf("major %ld\nminor %ld\nall %ld\n",
           sum(bin_of(__start_major_code), bin_of(__stop_major_code - 1)),
           sum(bin_of(__start_minor_code), bin_of(__stop_minor_code - 1)), sum(0, BIN_COUNT - 1));
}

static void shares(void)
{
    start();
    major(450);
    minor(150);
    profil(NULL, 0, 0, 0);
    minor(100);
    print_ticks();
}

static pthread_barrier_t started;

static void *work_in_thread(void *unused)
{
    pthread_barrier_wait(&started);
    major(225);
    return unused;
}

/* One thread is older than the call of profil(), and one younger. */
static void threads(void)
{
    pthread_t older, younger;
    pthread_barrier_init(&started, NULL, 3);
    pthread_create(&older, NULL, work_in_thread, NULL);
    start();
    pthread_create(&younger, NULL, work_in_thread, NULL);
    pthread_barrier_wait(&started);
    minor(150);
    pthread_join(older, NULL);
    pthread_join(younger, NULL);
    profil(NULL, 0, 0, 0);
    print_ticks();
}

static void scale_zero(void)
{
    start();
    profil(bins, sizeof bins, offset, 0);
    major(100);
    print_ticks();
}

static void saturation(void)
{
    for (size_t i = 0; i < BIN_COUNT; i++)
        bins[i] = UINT16_MAX - 1;
    scale = 0x10;
    start();
    major(150);
    profil(NULL, 0, 0, 0);
    unsigned least = UINT16_MAX, most = 0;
    for (size_t i = 0; i < BIN_COUNT; i++) {
        least = bins[i] < least ? bins[i] : least;
        most = bins[i] > most ? bins[i] : most;
    }
    printf("least %u\nmost %u\n", least, most);
}

static void exec(void)
{
    start();
    major(30);
    execlp("sh", "sh", "-c", "i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done; echo survived 1",
           (char *)NULL);
}

static volatile sig_atomic_t expiries;

static void count_expiry(int signal_number)
{
    (void)signal_number;
    expiries++;
}

static void own_timer(void)
{
    struct sigaction action = {.sa_handler = count_expiry};
    sigaction(SIGPROF, &action, NULL);
    struct itimerval timer = {.it_value.tv_usec = 50000, .it_interval.tv_sec = 77};
    setitimer(ITIMER_PROF, &timer, NULL);
    start();
    major(300);
    profil(NULL, 0, 0, 0);
    sigaction(SIGPROF, NULL, &action);
    getitimer(ITIMER_PROF, &timer);
    printf("expiries %d\nhandler %d\ninterval %ld\n", expiries, action.sa_handler == count_expiry,
           (long)timer.it_interval.tv_sec);
    print_ticks();
}

/* Twice, with major in a region and minor left to the entry that catches all. */
static void regions(void)
{
    static uint32_t inside[1024], outside = 70000;
    struct timeval period;
    for (int round = 0; round < 2; round++) {
        size_t code_bytes = (uintptr_t)__stop_major_code - (uintptr_t)__start_major_code;
        struct prof entries[] = {{&outside, sizeof outside, 0, 2},
                                 {inside, code_bytes, (uintptr_t)__start_major_code, 0x10000}};
        if (sprofil(entries, 2, &period, PROF_UINT) != 0)
            exit(2);
        memset(entries, 0, sizeof entries);
        major(225);
        minor(75);
        sprofil(NULL, 0, NULL, 0);
        minor(50);
    }
    unsigned ticks = 0;
    for (size_t i = 0; i < 1024; i++)
        ticks += inside[i];
    printf("major %u\nminor %u\nperiod %ld\n", ticks, outside - 70000, (long)period.tv_usec);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {{"shares", shares},         {"threads", threads}, {"scale_zero", scale_zero},
                  {"saturation", saturation}, {"exec", exec},       {"own_timer", own_timer},
                  {"regions", regions}};
    if (argc > 2)
        scale = (unsigned)strtoul(argv[2], NULL, 0);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].run();
    return 0;
}
