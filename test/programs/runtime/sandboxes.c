/* Programs that lock themselves in with seccomp. Each calls work() 100 times after that. */
#include "scenario.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define LOAD_NUMBER BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define IF_CALL(number, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1), RETURN(action)
#define ALLOW(number) IF_CALL(number, SECCOMP_RET_ALLOW)
#define KILL(number) IF_CALL(number, SECCOMP_RET_KILL_PROCESS)
#define PROGRAM(rules) (&(struct sock_fprog){sizeof(rules) / sizeof *(rules), rules})

static struct sock_filter almost_nothing[] = {LOAD_NUMBER, ALLOW(SYS_clock_gettime),
                                              ALLOW(SYS_exit_group), ALLOW(SYS_futex),
                                              RETURN(SECCOMP_RET_KILL_PROCESS)};

BUSY(work, 3)
BUSY(set_up, 100)

static void work_often(void)
{
    for (int i = 0; i < 100; i++)
        work();
}

static void lock_in(const struct sock_fprog *filter, unsigned flags)
{
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, filter) == 0);
}

/* This one ends through exit(), with signals blocked. */
static void short_list(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    set_up();
    lock_in(PROGRAM(almost_nothing), 0);
    work_often();
}

static pthread_barrier_t done;

KEEP void *work_elsewhere(void *unused)
{
    pthread_barrier_wait(&done);
    work_often();
    pthread_barrier_wait(&done);
    pthread_barrier_wait(&done);
    return unused;
}

/* The filter reaches a thread that is being sampled. */
static void all_threads(void)
{
    pthread_t thread;
    pthread_barrier_init(&done, NULL, 2);
    CHECK(pthread_create(&thread, NULL, work_elsewhere, NULL) == 0);
    pthread_barrier_wait(&done);
    set_up();
    lock_in(PROGRAM(almost_nothing), SECCOMP_FILTER_FLAG_TSYNC);
    pthread_barrier_wait(&done);
}

KEEP void count_only(void)
{
    NO_TAIL_CALL();
}

static void strict_mode(void)
{
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    for (int i = 0; i < 100; i++)
        count_only();
    syscall(SYS_exit, 0);
}

/* Forbids timers, and goes on to start a thread, a child and another program. */
static void without_timers(void)
{
    struct sock_filter rules[] = {LOAD_NUMBER, KILL(SYS_timer_create), KILL(SYS_timer_delete),
                                  RETURN(SECCOMP_RET_ALLOW)};
    set_up();
    lock_in(PROGRAM(rules), 0);
    in_child(work_often);
    CHECK(system("true") == 0); // NOLINT(cert-env33-c): a program with no runtime of its own
}

/* Asks what the kernel supports, as libseccomp does, and then forbids nothing that we need. */
static void harmless_filter(void)
{
    struct sock_filter rules[] = {LOAD_NUMBER, KILL(SYS_ptrace), KILL(SYS_perf_event_open),
                                  RETURN(SECCOMP_RET_ALLOW)};
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) == -1 && errno == EINVAL);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL) == -1 && errno == EFAULT);
    lock_in(PROGRAM(rules), 0);
    work_often();
}

/* Forbids the one system call that the second argument names, and works without any. */
static void all_but_one(void)
{
    struct sock_filter rules[] = {LOAD_NUMBER, KILL((unsigned)amount), RETURN(SECCOMP_RET_ALLOW)};
    lock_in(PROGRAM(rules), 0);
    for (volatile int i = 0; i < 20000000; i++)
        continue;
}

SCENARIOS(SCENARIO(short_list), SCENARIO(all_threads), SCENARIO(strict_mode),
          SCENARIO(without_timers), SCENARIO(harmless_filter), SCENARIO(all_but_one))
