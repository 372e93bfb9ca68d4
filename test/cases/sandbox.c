/* A program that locks itself into a short list of system calls (x86-64), as browsers and OpenSSH
 * do. Right: status 0; with -pg, work has 100 calls. Time that cannot be sampled is shown as such,
 * with the cause. */
#define _GNU_SOURCE
#include "spin.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ALLOW(call) BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)

KEEP void work(void)
{
    SPIN_MS(3);
}

int main(void)
{
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), ALLOW(SYS_clock_gettime),
                                  ALLOW(SYS_exit_group),
                                  BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)};
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        return 1;
    for (int i = 0; i < 100; i++)
        work();
    _exit(0);
}
