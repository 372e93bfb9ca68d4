/* Usage: monitor_user ENDING BYTES NFUNC
 * While monitored, major has 3 calls and 75% of 0.6 s, minor 2 calls and 25%, tick 1,000 calls. */
#include "spin.h"

#include <arcprof/arcprof.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char __executable_start[], etext[];

static int scale = 1;

KEEP void major(void)
{
    SPIN_MS(150 * scale);
}

KEEP void minor(void)
{
    SPIN_MS(75 * scale);
}

KEEP void tick(void)
{
    NO_TAIL_CALL();
}

KEEP void *tick_often(void *unused)
{
    for (int i = 0; i < 500; i++)
        tick();
    return unused;
}

static void work(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, tick_often, NULL);
    tick_often(NULL);
    pthread_join(thread, NULL);
    major();
    minor();
    major();
    minor();
    major();
}

static void fork_two_children(void)
{
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            tick_often(NULL);
            exit(0);
        }
        wait(NULL);
    }
}

enum { ROOM = 1 << 20, FENCE = 0xa5 };
static _Alignas(4) unsigned char memory[ROOM];

static int fence_is_whole(size_t from)
{
    while (from < ROOM && memory[from] == FENCE)
        from++;
    return from == ROOM;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const char *ending = argv[1];
    size_t bytes = strtoul(argv[2], NULL, 0), nfunc = strtoul(argv[3], NULL, 0);
    memset(memory + bytes, FENCE, ROOM - bytes);
    scale = strcmp(ending, "stop") == 0;

    tick_often(NULL);
    const void *low = strcmp(ending, "from_2") == 0 ? (void *)2 : __executable_start;
    if (monitor(low, etext, memory, bytes, nfunc) != 0) {
        printf("refused: %s\n", strerror(errno));
        monitor(NULL, NULL, NULL, 0, 0);
        return !fence_is_whole(bytes);
    }
    work();
    if (strcmp(ending, "fork") == 0)
        fork_two_children();
    if (strcmp(ending, "stop") == 0) {
        if (monitor(NULL, NULL, NULL, 0, 0) != 0)
            return 3;
        tick_often(NULL);
        FILE *copy = fopen("buffer", "wb");
        if (!copy)
            return 3;
        fwrite(memory, 1, bytes, copy);
        fclose(copy);
    }
    return !fence_is_whole(bytes);
}
