/* Prints what the workloads compute with no profiler in the way. */
#include "workload.h"

#include <stdio.h>

int main(void)
{
    printf("small=%08x\nwide=%08x\n", small_workload(), wide_workload());
    return 0;
}
