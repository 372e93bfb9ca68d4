/* The kernel is the oracle: a child installs each filter and makes the system call. */
#include "runtime/linux/process/seccomp_filter.h"
#include "test/unit/unit.h"

#include <errno.h>
#include <glib.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LENGTH = 14, PROBED_CALL = SYS_getppid };

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)

static bool kernel_allows(struct sock_filter *rules)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        bool is_installed =
            prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){LENGTH, rules}) == 0;
        _exit(!is_installed ? 2 : syscall(PROBED_CALL, 0L) < 0);
    }
    ck_assert(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) < 2);
    return WEXITSTATUS(status) == 0;
}

/* `room` is the number of instructions that a jump can skip. */
static struct sock_filter random_rule(GRand *random, int room, bool may_read_arguments)
{
    static const uint16_t tests[] = {BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET};
    uint32_t near = (uint32_t)(PROBED_CALL + g_rand_int_range(random, -1, 2));
    uint8_t jumps[] = {(uint8_t)g_rand_int_range(random, 0, room + 1),
                       (uint8_t)g_rand_int_range(random, 0, room + 1)};
    int choice = g_rand_int_range(random, 0, 8 + may_read_arguments);
    const struct sock_filter rules[] = {
        LOAD(nr),
        LOAD(arch),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, g_rand_int(random)),
        BPF_STMT(BPF_JMP | BPF_JA, jumps[0]),
        LOAD(args),
    };
    if (choice >= 4)
        return rules[choice - 4];
    return (struct sock_filter)BPF_JUMP((uint16_t)(BPF_JMP | BPF_K | tests[choice]), near, jumps[0],
                                        jumps[1]);
}

START_TEST(a_call_is_allowed_only_if_the_kernel_allows_it)
{
    GRand *random = g_rand_new_with_seed((guint32)_i);
    bool may_read_arguments = _i % 2;
    unsigned allowed = 0, tries = 60;
    for (unsigned i = 0; i < tries; i++) {
        struct sock_filter rules[LENGTH] = {
            LOAD(nr), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PROBED_CALL, 0, LENGTH - 3),
            [LENGTH - 2] = RETURN(SECCOMP_RET_ERRNO | EPERM), RETURN(SECCOMP_RET_ALLOW)};
        for (int at = 2; at < LENGTH - 2; at++)
            rules[at] = random_rule(random, LENGTH - 2 - at, may_read_arguments);
        bool ours =
            arcprof_filter_allows(&(struct arcprof_filter){LENGTH, (void *)rules}, PROBED_CALL);
        if (ours || !may_read_arguments)
            ck_assert_int_eq(ours, kernel_allows(rules));
        allowed += ours;
    }
    ck_assert(allowed > 0 && allowed < tries);
    g_rand_free(random);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_call_is_allowed_only_if_the_kernel_allows_it, 0, 4);
}
