/* Every kind of argument must survive the hook, on an arc's first call and on later ones, and so
 * must errno. Usage: arguments [ROUNDS] */
#include "spin.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>

#ifdef __i386__
long syscall(long number, ...); /* which the POSIX level hides */

#define IN_REGISTERS __attribute__((regparm(3)))
#else
#define IN_REGISTERS
#endif
#ifdef __AVX__
typedef float vector __attribute__((vector_size(32)));
#else
typedef float vector __attribute__((vector_size(16)));
#endif
#define LAST (sizeof(vector) / sizeof(float) - 1)

KEEP IN_REGISTERS long integers(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

KEEP double floats(double a, float b, double c, float d, double e, float f, double g, float h,
                   long double i)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * (double)i;
}

KEEP float vectors(vector a, vector b)
{
    return a[0] * b[LAST] + a[LAST] * b[0];
}

KEEP double variadic(int count, ...)
{
    va_list rest;
    double sum = 0;
    va_start(rest, count);
    for (int i = 1; i <= count; i++)
        sum += i * va_arg(rest, double);
    va_end(rest);
    return sum;
}

KEEP int check(void)
{
    vector a = {2};
    vector b = {3};
    a[LAST] = 5;
    b[LAST] = 7;
    *(volatile int *)&errno = EDOM;
    int wrong = integers(1, 2, 3, 4, 5, 6, 7, 8) != 204;
    wrong += floats(1, 2, 3, 4, 5, 6, 7, 8, 9) != 285;
    wrong += vectors(a, b) != 29;
    wrong += variadic(4, 1.0, 2.0, 3.0, 4.0) != 30;
    return wrong + (*(volatile int *)&errno != EDOM);
}

int main(int argc, char **argv)
{
#ifdef __i386__
    /* QEMU 7.2 loses the upper halves of the ymm registers at any signal. */
    const unsigned long long all = ~0ULL;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
#endif
    int wrong = 0;
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 600; left > 0; left--)
        wrong += check();
    printf("%d wrong\n", wrong);
    return wrong != 0;
}
