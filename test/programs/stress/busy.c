/* busy FILE: two threads call through many arcs until they are killed. Each keeps the number of
 * calls that it has finished in FILE. */
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define TIMES_4(statement) statement statement statement statement
#define TIMES_1024(statement) TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4(statement)))))

__attribute__((noinline)) static void step(volatile uint64_t *finished)
{
    for (volatile int i = 0; i < 300; i++)
        continue;
    ++*finished;
}

/* Each of these calls is a new arc, so the table is still growing at many of the kills. */
// NOLINTNEXTLINE(readability-function-size)
static void *work(void *finished)
{
    for (;;) {
        TIMES_1024(step(finished);)
    }
    return NULL;
}

int main(int argc, char **argv)
{
    uint64_t *finished = mmap(NULL, 2 * sizeof *finished, PROT_READ | PROT_WRITE, MAP_SHARED,
                              open(argv[argc - 1], O_RDWR), 0);
    if (finished == MAP_FAILED || write(STDOUT_FILENO, "\n", 1) != 1)
        return 1;
    pthread_t thread;
    pthread_create(&thread, NULL, work, &finished[1]);
    work(&finished[0]);
    return 0;
}
