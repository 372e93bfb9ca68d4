/* Spends its time in the vDSO. */
#include <time.h>

int main(void)
{
    struct timespec now;
    for (int i = 0; i < 5000000; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
    return 0;
}
