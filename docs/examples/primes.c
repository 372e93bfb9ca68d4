/* Two callers share is_prime(). One calls it far more often; the other takes far more time. */
#include <stdbool.h>
#include <stdio.h>

#define NOT_INLINED __attribute__((noinline))

NOT_INLINED static bool is_prime(unsigned long long n)
{
    for (unsigned long long divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0)
            return false;
    return n > 1;
}

NOT_INLINED static int count_small_primes(void)
{
    int count = 0;
    for (unsigned n = 0; n < 500000; n++)
        count += is_prime(n);
    return count;
}

NOT_INLINED static int count_large_primes(void)
{
    int count = 0;
    for (unsigned n = 0; n < 500; n++)
        count += is_prime(100000000000000ULL + n);
    return count;
}

int main(void)
{
    printf("%d small primes, %d large primes\n", count_small_primes(), count_large_primes());
    return 0;
}
