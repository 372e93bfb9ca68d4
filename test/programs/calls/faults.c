/* Faults in the first instructions of a function whose address is taken. Those run in a stub. */
#include "scenario.h"

#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>

/* Each returns 7, if it gets past a fault at STORE_OFFSET or TRAP_OFFSET. */
int store(int *place);
int trap(void);
/* Calls through a pointer in memory, and returns the result. */
int dispatch(int (**place)(void));

#define FUNCTION(name, code)                                                                       \
    ".text\n.p2align 4\n.type " name ", %function\n" name ":\n.cfi_startproc\n" code               \
    ".cfi_endproc\n.size " name ", . - " name "\n"

#ifdef __x86_64__
#define PC(context) ((context)->uc_mcontext.gregs[REG_RIP])
enum { STORE_OFFSET = 2, STORE_SIZE = 2 };
/* The jump to the stub covers the store, and the start of the next instruction. */
__asm__(FUNCTION("store", "xor %eax, %eax\nmov %eax, (%rdi)\nadd $7, %eax\nret\n")
            FUNCTION("trap", "xor %ecx, %ecx\ndiv %ecx\nmov $7, %eax\nret\n"));
__asm__(FUNCTION("dispatch", "push %rbx\n.cfi_def_cfa_offset 16\n{disp32} call *0(%rdi)\npop %rbx\n"
                             ".cfi_def_cfa_offset 8\nret\n"));
#define TRAP_SIGNAL SIGFPE
#define TRAP_OFFSET 2
#else
#define PC(context) ((context)->uc_mcontext.pc)
enum { STORE_OFFSET = 4, STORE_SIZE = 4 };
/* They are called through pointers, and the program may be built with BTI. */
__asm__(FUNCTION("store", "bti c\nstr wzr, [x0]\nmov w0, 7\nret\n")
            FUNCTION("trap", "bti c\nudf 1\nmov w0, 7\nret\n"));
__asm__(FUNCTION("dispatch", "bti c\nldr x1, [x0]\nbr x1\n"));
#define TRAP_SIGNAL SIGILL
#define TRAP_OFFSET 4
#endif

static int (*volatile to_store)(int *) = store;
static int (*volatile to_trap)(void) = trap;
static volatile uintptr_t store_offset = STORE_OFFSET, trap_offset = TRAP_OFFSET;
static int *page;
static void *volatile return_address;
static sigjmp_buf escape;

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
    static char stack[1 << 16];
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags}, old;
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    CHECK(sigaction(number, &action, NULL) == 0 && sigaction(number, NULL, &old) == 0);
    CHECK(old.sa_sigaction == handler && old.sa_flags & SA_SIGINFO);
    page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

KEEP int call_store(void)
{
    return_address = __builtin_return_address(0);
    int result = to_store(page);
    NO_TAIL_CALL();
    return result;
}

// NOLINTBEGIN(bugprone-signal-handler): crash handlers do this, and the fault is in a known place
static void check_stack(void)
{
    void *frames[32];
    int count = backtrace(frames, 32);
    while (count > 0 && frames[count - 1] != return_address)
        count--;
    CHECK(count >= 3 && (uintptr_t)frames[count - 3] == (uintptr_t)to_store + store_offset);
}
// NOLINTEND(bugprone-signal-handler)

static void unprotect(int number, siginfo_t *info, void *context)
{
    CHECK(number == SIGSEGV && info->si_addr == page);
    CHECK((uintptr_t)PC((ucontext_t *)context) == (uintptr_t)to_store + store_offset);
    check_stack();
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

static void retry(void)
{
    handle(SIGSEGV, unprotect, 0);
    CHECK(call_store() == 7);
}

static void retry_on_signal_stack(void)
{
    handle(SIGSEGV, unprotect, SA_ONSTACK);
    CHECK(call_store() == 7);
}

static void step_over(int number, siginfo_t *info, void *context)
{
    CHECK(number == SIGSEGV && info->si_addr == page);
    PC((ucontext_t *)context) += STORE_SIZE;
}

static void skip(void)
{
    handle(SIGSEGV, step_over, 0);
    CHECK(call_store() == 7);
}

static void check_and_escape(int number)
{
    check_stack();
    siglongjmp(escape, number);
}

static void simple_handler(void)
{
    struct sigaction old;
    CHECK(signal(SIGSEGV, check_and_escape) == SIG_DFL && sigaction(SIGSEGV, NULL, &old) == 0);
    CHECK(old.sa_handler == check_and_escape && !(old.sa_flags & SA_SIGINFO));
    if (sigsetjmp(escape, 1) == 0)
        CHECK(call_store() && !"reached");
    CHECK(signal(SIGSEGV, SIG_DFL) == check_and_escape);
}

static void check_address(int number, siginfo_t *info, void *context)
{
    CHECK(context && (uintptr_t)info->si_addr == (uintptr_t)to_trap + trap_offset);
    siglongjmp(escape, number);
}

static void address_of_instruction(void)
{
    handle(TRAP_SIGNAL, check_address, 0);
    if (sigsetjmp(escape, 1) == 0)
        CHECK(to_trap() && !"reached");
}

static int (*volatile to_dispatch)(int (**)(void)) = dispatch;

KEEP int seven(void)
{
    return 7;
}

static void supply_function(int number, siginfo_t *info, void *context)
{
    void *frames[32];
    int count = backtrace(frames, 32);
    while (count > 0 && frames[count - 1] != return_address)
        count--;
    CHECK(count > 0 && number == SIGSEGV && info->si_addr == page);
    CHECK((uintptr_t)PC((ucontext_t *)context) - (uintptr_t)to_dispatch < 8);
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
    *(int (**)(void))page = seven;
}

/* On x86-64 the call itself is moved, and has pushed its return address when it faults. */
KEEP void bad_pointer(void)
{
    handle(SIGSEGV, supply_function, 0);
    return_address = __builtin_return_address(0);
    CHECK(to_dispatch((int (**)(void))page) == 7);
}

SCENARIOS(SCENARIO(retry), SCENARIO(bad_pointer), SCENARIO(retry_on_signal_stack), SCENARIO(skip),
          SCENARIO(simple_handler), SCENARIO(address_of_instruction))
