/* x86-64 programs that restrict themselves, or take the GS register. */
#include "work.h"

#include <asm/prctl.h>
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define LOCK_IN(rules) lock_in(&(struct sock_fprog){sizeof(rules) / sizeof *(rules), rules})

static void lock_in(const struct sock_fprog *filter)
{
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter) == 0);
}

static void plain(void)
{
    work(10000);
}

static void use_plugin(void)
{
    void *plugin = dlopen("./first.so", RTLD_LAZY);
    CHECK(plugin);
    ((void (*)(void (*)(void)))dlsym(plugin, "library_work"))(leaf);
}

/* Runs the shell command in $COMMAND, or else goes on to load a plugin. */
static void go_on(void)
{
    const char *command = getenv("COMMAND");
    if (command)
        CHECK(execl("/bin/sh", "sh", "-c", command, NULL) == 0);
    plain();
    use_plugin();
}

/* As systemd's MemoryDenyWriteExecute does. */
static void filter_on_execute(void)
{
    struct sock_filter rules[] = {LOAD(nr),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
                                  LOAD(args[2]),
                                  BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
                                  RETURN(SECCOMP_RET_ERRNO | EPERM),
                                  RETURN(SECCOMP_RET_ALLOW)};
    LOCK_IN(rules);
    go_on();
}

/* Linux before 6.3 has only the filter for this. */
static void deny_write_execute(void)
{
    enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 };
    if (prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0) == 0)
        go_on();
    else
        filter_on_execute();
}

KEEP void *thread_start(void *unused)
{
    plain();
    return unused;
}

/* The system call that the second argument names becomes fatal. */
static void all_but_one(void)
{
    struct sock_filter rules[] = {LOAD(nr),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)amount, 0, 1),
                                  RETURN(SECCOMP_RET_KILL_PROCESS), RETURN(SECCOMP_RET_ALLOW)};
    plain();
    if (amount >= 0)
        LOCK_IN(rules);
    in_thread(thread_start);
    use_plugin();
    CHECK(execl("/proc/self/exe", "again", "idle", NULL) == 0);
}

static void idle(void)
{
}

/* No stub may count at the new base, and the base must stay. */
static void set_gs(void)
{
    static unsigned long block[1 << 16];
    unsigned long base = 0;
    plain();
    CHECK(syscall(SYS_arch_prctl, ARCH_SET_GS, block) == 0);
    plain();
    in_thread(thread_start);
    use_plugin();
    CHECK(syscall(SYS_arch_prctl, ARCH_GET_GS, &base) == 0 && base == (unsigned long)block);
    for (size_t i = 0; i < sizeof block / sizeof *block; i++)
        CHECK(block[i] == 0);
#ifdef READS_GS
    __asm__ volatile("mov %%gs:0, %0" : "=r"(base));
#endif
}

static void set_gs_under_policy(void)
{
    deny_write_execute();
    CHECK(syscall(SYS_arch_prctl, ARCH_SET_GS, &amount) == -1 && errno == EPERM);
    plain();
}

SCENARIOS(SCENARIO(plain), SCENARIO(filter_on_execute), SCENARIO(deny_write_execute),
          SCENARIO(all_but_one), SCENARIO(idle), SCENARIO(set_gs), SCENARIO(set_gs_under_policy))
