/* An MPI program in which each rank does more work than the one before. */
#include <mpi.h>

static volatile double sum;

__attribute__((noinline)) static void relax(int cells)
{
    for (int i = 1; i <= cells; i++)
        sum += 1.0 / i;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step <= rank; step++)
        relax(5000000);
    return MPI_Finalize();
}
