/* Makes every shape of call a known number of times. test_calls.py has the numbers. */
#include "spin.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

typedef int function(int);

volatile int sink;
volatile int ten = 10; /* no compiler can unroll a loop up to this */

KEEP int leaf(int value)
{
    sink += value;
    return value + 1;
}

KEEP int other_leaf(int value)
{
    sink -= value;
    return value + 2;
}

function *volatile pointers[] = {leaf, other_leaf};

KEEP void direct(void)
{
    for (int i = 0; i < ten; i++)
        leaf(leaf(i));
}

KEEP void indirect(void)
{
    for (int i = 0; i < 3 * ten; i++)
        pointers[i % 3 == 0](i);
}

KEEP int tail(int value)
{
    return leaf(value + 1);
}

KEEP int tail_of_tail(int value)
{
    return tail(value * 3);
}

KEEP int conditional_tail(int value)
{
    return value % 5 == 0 ? other_leaf(value) : value;
}

int tiny_identity(int value);

KEEP int indirect_tail(int value)
{
    tiny_identity(value); /* so that it has a frame to give up */
    return pointers[value & 1](value);
}

KEEP int recursive(int depth) // NOLINT(misc-no-recursion): the shape under test
{
    if (depth > 0)
        sink += recursive(depth - 1);
    return sink;
}

/* Its jump through a table is no call. */
KEEP int with_switch(int value)
{
    switch (value) {
    case 0:
        return leaf(7);
    case 1:
        return other_leaf(sink);
    case 2:
        return sink * 3;
    case 3:
        return sink++;
    case 4:
        return sink / 5;
    case 5:
        return sink ^= 9;
    default:
        return 0;
    }
}

/* A threaded interpreter: each step jumps to the next through a table that holds itself too. */
int step(int left), last_step(int left);
function *const steps[] = {step, last_step};

KEEP int step(int left)
{
    volatile int next = left == 0;
    return steps[next](left - 1);
}

KEEP int last_step(int left)
{
    return sink = left;
}

/* At -Os these are shorter than a jump, with no padding after them. */
KEEP void tiny(void)
{
    NO_TAIL_CALL();
}

KEEP int tiny_identity(int value)
{
    __asm__ volatile("" : "+r"(value));
    return value;
}

/* Each round jumps back to its first instruction. */
KEEP void starts_with_loop(volatile int *left)
{
    while (--*left > 0)
        continue;
}

__attribute__((cold)) KEEP void rare(void)
{
    sink++;
}

/* GCC moves the rare branch to with_cold_part.cold, which jumps back. */
KEEP int with_cold_part(int value)
{
    if (value % 4 == 3) {
        rare();
        value += other_leaf(value);
    }
    sink += leaf(value);
    return value;
}

/* GCC knows which registers this leaves alone, and its caller keeps values in all of them. */
__attribute__((noinline)) static long keeps_registers(long value)
{
    sink++;
    return value + 1;
}

KEEP long uses_all_registers(const volatile long *in)
{
    long a = in[0], b = in[1], c = in[2], d = in[3], e = in[4], f = in[5], g = in[6];
    long h = in[7], i = in[8], j = in[9], k = in[10], l = in[11];
    long step = keeps_registers(in[0]);
    return (
        ((((((((((a * step + b) * step + c) * step + d) * step + e) * step + f) * step + g) * step +
            h) *
               step +
           i) *
              step +
          j) *
             step +
         k) *
            step +
        l);
}

KEEP double many_arguments(long a, long b, long c, long d, long e, long f, long g, double x,
                           double y)
{
    sink++;
    return (double)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g) * x + y;
}

KEEP void *allocate(size_t size)
{
    return malloc(size);
}

KEEP void imports(void)
{
    void *volatile first = malloc(8), *volatile second = allocate(16);
    free(first);
    free(second);
}

static int comparisons;

KEEP int compare(const void *left, const void *right)
{
    comparisons++;
    return *(const int *)left - *(const int *)right;
}

KEEP void sort(void)
{
    int pair[] = {2, 1};
    for (int i = 0; i < ten; i++)
        qsort(pair, 2, sizeof *pair, compare);
}

static jmp_buf landing;

KEEP void jump_out(void)
{
    longjmp(landing, 1);
}

KEEP void catch_jump(void)
{
    if (setjmp(landing) == 0)
        jump_out();
    sink += leaf(0);
}

static ucontext_t outside, inside;

KEEP void coroutine(void)
{
    for (;;) {
        leaf(0);
        swapcontext(&inside, &outside);
    }
}

KEEP void run_coroutine(void)
{
    static char stack[1 << 16];
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&inside, coroutine, 0);
    for (int i = 0; i < ten; i++)
        swapcontext(&outside, &inside);
}

__attribute__((constructor)) KEEP void before_main(void)
{
    sink += leaf(0);
}

__attribute__((destructor)) KEEP void after_main(void)
{
    sink += leaf(0);
}

static function *volatile to_indirect_tail = indirect_tail, *volatile to_identity = tiny_identity;
static void (*volatile to_tiny)(void) = tiny;
static void (*volatile to_loop)(volatile int *) = starts_with_loop;
static double (*volatile to_many)(long, long, long, long, long, long, long, double,
                                  double) = many_arguments;

KEEP int through_pointers(int value)
{
    volatile int left = 5;
    to_loop(&left);
    to_tiny();
    return to_identity(value) != value || to_indirect_tail(value) != value + 1 + value % 2 ||
           to_many(1, 1, 1, 1, 1, 1, 1, 0.5, 2) != 16;
}

int main(void)
{
    static const long ones[12] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    int wrong = 0;
    direct();
    indirect();
    for (int i = 0; i < ten; i++) {
        volatile int left = 5;
        wrong += tail_of_tail(i) != 3 * i + 2;
        wrong += conditional_tail(i) != (i % 5 ? i : i + 2);
        wrong += indirect_tail(i) != i + 1 + i % 2;
        wrong += tiny_identity(i) != i;
        wrong += uses_all_registers(ones) != 4095;
        wrong += through_pointers(i);
        tiny();
        starts_with_loop(&left);
        with_switch(i);
        with_cold_part(i);
        catch_jump();
        imports();
    }
    recursive(ten);
    step(ten);
    sort();
    run_coroutine();
    return wrong + (comparisons != 10);
}
