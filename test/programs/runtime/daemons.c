/* Programs that lose the means to reach their files, and programs with many threads. */
#include "scenario.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

EMPTY(leaf)
THOUSAND_ARCS(thousand_arcs, leaf)
BUSY(serve, 300)

enum { MAX_THREADS = 100, NOBODY = 65534 };

static pthread_barrier_t all_started;

KEEP void *worker(void *unused)
{
    thousand_arcs();
    pthread_barrier_wait(&all_started);
    return unused;
}

/* The tables of these threads take far more room than the live file had mapped at the start. */
static void run_pool(void)
{
    static pthread_t threads[MAX_THREADS];
    CHECK(pthread_barrier_init(&all_started, NULL, (unsigned)amount) == 0);
    for (long i = 0; i < amount; i++)
        CHECK(pthread_create(&threads[i], NULL, worker, NULL) == 0);
    for (long i = 0; i < amount; i++)
        pthread_join(threads[i], NULL);
}

static void work_here_and_in_a_child(void)
{
    in_child(run_pool);
    run_pool();
    serve();
}

/* A user other than root can lose access only by closing the directory to everyone. */
static void gives_up_root(void)
{
    if (geteuid() == 0)
        CHECK(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    else
        CHECK(chmod(".", 0) == 0);
    work_here_and_in_a_child();
}

/* The first process writes a profile as it leaves, and its child cannot replace that. */
static void detaches_and_gives_up_root(void)
{
    pid_t parent = getpid();
    if (fork() != 0)
        return;
    while (getppid() == parent)
        usleep(1000);
    gives_up_root();
}

static void changes_root(void)
{
    CHECK(mkdir("jail", 0700) == 0 && chroot("jail") == 0 && chdir("/") == 0);
    work_here_and_in_a_child();
}

/* After each sync(), a copy-on-write file system needs new space for a page that changes. */
static void fills_disk(void)
{
    static const char block[4096] = {1};
    int filler = open("filler", O_WRONLY | O_CREAT, 0600);
    for (long i = 0; i < amount; i++) {
        thousand_arcs();
        syncfs(filler);
        while (write(filler, block, sizeof block) > 0)
            continue;
    }
    CHECK(unlink("filler") == 0 && close(filler) == 0);
    syncfs(open(".", O_RDONLY));
}

/* In strict mode the kernel kills a thread for any system call that the runtime could make. */
static void meets_new_code_in_a_sandbox(void)
{
    void (*lib_run)(int) = (void (*)(int))dlsym(dlopen("./plugin.so", RTLD_NOW), "lib_run");
    CHECK(lib_run && prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    thousand_arcs();
    lib_run(100);
    syscall(SYS_exit, 0);
}

KEEP void *take_a_name(void *number)
{
    char name[16];
    snprintf(name, sizeof name, "job%ld", (long)number);
    for (long i = 0; i < (long)number; i++)
        leaf();
    pthread_setname_np(pthread_self(), name);
    return NULL;
}

/* Thread N is named jobN and makes N calls. */
static void named_threads(void)
{
    for (long i = 1; i <= amount; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, take_a_name, (void *)i) == 0);
        pthread_join(thread, NULL);
    }
}

KEEP void *stay(void *number)
{
    take_a_name(number);
    pthread_barrier_wait(&all_started);
    for (;;)
        pause();
}

static void named_threads_that_stay(void)
{
    CHECK(pthread_barrier_init(&all_started, NULL, (unsigned)amount + 1) == 0);
    for (long i = 1; i <= amount; i++)
        CHECK(pthread_create(&(pthread_t){0}, NULL, stay, (void *)i) == 0);
    pthread_barrier_wait(&all_started);
}

SCENARIOS(SCENARIO(gives_up_root), SCENARIO(detaches_and_gives_up_root), SCENARIO(changes_root),
          SCENARIO(fills_disk), SCENARIO(named_threads), SCENARIO(named_threads_that_stay),
          SCENARIO(meets_new_code_in_a_sandbox))
