/* Four OpenMP threads share 10,000 rounds of work(). */
#include "work.h"

static void loop(void)
{
#pragma omp parallel for num_threads(4) schedule(static)
    for (int i = 0; i < 100; i++)
        work(100);
}

SCENARIOS(SCENARIO(loop))
