/* The entry hook runs while arguments are still in registers. Each kind must
 * arrive intact, on the first call of an arc and on later ones, errno too. */
#include "spin.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

typedef double vector __attribute__((vector_size(32)));

KEEP long integers(long a, long b, long c, long d, long e, long f, long g)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g;
}

KEEP double floats(double a, float b, double c, float d, double e, float f, double g, float h,
                   long double i)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * (double)i;
}

KEEP double vectors(vector a, vector b)
{
    return a[0] * b[3] + a[1] * b[2] + a[2] * b[1] + a[3] * b[0];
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

int main(void)
{
    int wrong = 0;
    for (int i = 0; i < 1000000; i++) {
        *(volatile int *)&errno = EDOM;
        wrong += integers(1, 2, 3, 4, 5, 6, 7) != 140;
        wrong += floats(1, 2, 3, 4, 5, 6, 7, 8, 9) != 285;
        wrong += vectors((vector){1, 2, 3, 4}, (vector){5, 6, 7, 8}) != 60;
        wrong += variadic(4, 1.0, 2.0, 3.0, 4.0) != 30;
        wrong += *(volatile int *)&errno != EDOM;
    }
    printf("%d wrong\n", wrong);
    return wrong != 0;
}
