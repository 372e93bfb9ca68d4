/* Programs that put the live file and gmon.out to the test, and that steer the profiler. */
#include "scenario.h"

#include <arcprof/arcprof.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/gmon.h>
#include <sys/resource.h>

EMPTY(before)
EMPTY(after)
EMPTY(leaf)
BUSY(kept, 100)
BUSY(dropped, 100)
THOUSAND_ARCS(thousand_arcs, leaf)

static void quick(void)
{
    for (long i = 0; i < amount; i++)
        leaf();
}

static void pauses(void)
{
    before();
    meet_test();
    quick();
    after();
}

/* As in a sandbox, no file can be opened at exit. */
static void loses_files(void)
{
    before();
    quick();
    after();
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
}

static void forks(void)
{
    before();
    in_child(quick);
    after();
}

static void execs_itself(void)
{
    before();
    if (amount > 0)
        execl("/proc/self/exe", "files", "execs_itself", amount > 1 ? "1" : "0", (char *)NULL);
}

static void daemonizes(void)
{
    before();
    if (fork() == 0)
        pauses();
}

/* The children are all alive at once, so each needs tables of its own. */
static void crowd(void)
{
    int ready[2], release[2];
    char byte = 0;
    meet_test();
    CHECK(pipe(ready) == 0 && pipe(release) == 0);
    for (long i = 0; i < amount; i++) {
        if (fork() == 0) {
            thousand_arcs();
            close(release[1]);
            CHECK(write(ready[1], &byte, 1) == 1 && read(release[0], &byte, 1) == 0);
            exit(0);
        }
        CHECK(read(ready[0], &byte, 1) == 1);
    }
    close(release[1]);
    while (wait(NULL) > 0)
        continue;
}

static void limits_file_size(void)
{
    before();
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
    exit(7);
}

static void crowd_then_dies(void)
{
    crowd();
    _exit(0);
}

static void reuses_stderr(void)
{
    close(STDERR_FILENO);
    CHECK(open("data", O_WRONLY | O_CREAT, 0600) == STDERR_FILENO);
    CHECK(write(STDERR_FILENO, "payload", 7) == 7);
}

static void stops_and_starts(void)
{
    kept();
    arcprof_stop();
    dropped();
    arcprof_start();
    before();
    moncontrol(0);
    dropped();
    moncontrol(1);
    after();
}

KEEP void *work_before_reset(void *unused)
{
    dropped();
    return unused;
}

static void resets(void)
{
    in_thread(work_before_reset);
    for (int i = 0; i < 10; i++) {
        if (i == 7)
            arcprof_reset();
        leaf();
    }
    kept();
}

static void dumps(void)
{
    before();
    int result = arcprof_dump();
    meet_test();
    after();
    exit(-result);
}

static void end_profile(int status)
{
    _mcleanup(); // NOLINT(bugprone-signal-handler)
    _exit(status);
}

static void cleans_up_in_handler(void)
{
    signal(SIGTERM, end_profile);
    before();
    raise(SIGTERM);
}

static void starts_by_hand(void)
{
    monstartup(0, 0);
    before();
    _mcleanup();
    leaf();
    CHECK(rename("gmon.out", "first.out") == 0);
    monstartup(0, 0);
    after();
    _mcleanup();
    leaf();
}

SCENARIOS(SCENARIO(quick), SCENARIO(pauses), SCENARIO(forks), SCENARIO(execs_itself),
          SCENARIO(daemonizes), SCENARIO(crowd), SCENARIO(limits_file_size),
          SCENARIO(crowd_then_dies), SCENARIO(reuses_stderr), SCENARIO(stops_and_starts),
          SCENARIO(resets), SCENARIO(dumps), SCENARIO(cleans_up_in_handler),
          SCENARIO(starts_by_hand), SCENARIO(loses_files))
