/* A function that GCC splits into f and f.part.0. It has 1000 calls in every output. */
#include <stdio.h>

volatile int sink;

int f(int n)
{
    if (__builtin_expect(n % 4 == 0, 0))
        return 0;
    for (int i = 0; i < n % 50; i++) {
        sink += i;
        if (sink == -7)
            printf("a%d", i);
        if (sink == -8)
            printf("b%d %d", i, n);
        if (sink == -9)
            printf("c%d", n);
        if (sink == -19)
            printf("d%d", n);
        if (sink == -29)
            printf("e%d %d", n, i);
    }
    return sink;
}

int (*volatile pointer)(int) = f;
int g(int n)
{
    return f(n) + f(n + 1);
}

int main(void)
{
    for (int i = 0; i < 1000; i++)
        pointer(i);
}
