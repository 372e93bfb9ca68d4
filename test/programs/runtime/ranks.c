/* An MPI program whose rank N makes N + 1 calls of share(). */
#include "spin.h"

#include <mpi.h>

KEEP void share(void)
{
    NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i <= rank; i++)
        share();
    return MPI_Finalize();
}
