/* Like a daemon, closes inherited descriptors and moves to another directory.
 * With any argument it removes that directory, so nothing can go there. */
#include "spin.h"

#include <sys/stat.h>
#include <unistd.h>

KEEP void serve(void)
{
    SPIN_MS(100);
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    mkdir("spool", 0777);
    if (chdir("spool") != 0)
        return 1;
    for (int i = 0; i < 5; i++)
        serve();
    return argc > 1 && rmdir("../spool") != 0;
}
