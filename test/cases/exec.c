/* A launcher does some work, then replaces itself with an ordinary program
 * that was not built for profiling. */
#include "spin.h"

#include <stdio.h>
#include <unistd.h>

KEEP void prepare(void)
{
    SPIN_MS(300);
}

int main(void)
{
    const char *script = "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done;"
                         "echo finished";
    prepare();
    execlp("sh", "sh", "-c", script, (char *)NULL);
    perror("sh");
    return 1;
}
