/* Serves commands from its input, and answers each with a line. A command is a letter and a number:
 *     w, h, l   call warm(), hot() or late() that often
 *     b         use that many milliseconds of CPU time
 *     k         use them in the kernel
 *     d         use them under 256 KiB of frames
 *     t, f      use them in a new thread, or a forked child
 *     e         use them in a new thread, and a fifth as much again in its destructors
 *     c         go on in a forked child, while the parent calls late() that often every 10 ms
 *     i         start that many threads that wait for good
 *     p         take turns: sleep for 1 ms and then for 3 ms, that often
 *     u         stop being dumpable */
#include "test/cases/spin.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define FUNCTION(name, body)                                                                       \
    KEEP void name(long amount)                                                                    \
    {                                                                                              \
        (void)amount;                                                                              \
        body;                                                                                      \
        NO_TAIL_CALL();                                                                            \
    }

FUNCTION(warm, )
FUNCTION(hot, )
FUNCTION(late, )
FUNCTION(burn, SPIN_MS((double)amount))
FUNCTION(in_child, burn(amount))
FUNCTION(short_nap, nanosleep(&(struct timespec){0, 1000000}, NULL))
FUNCTION(long_nap, nanosleep(&(struct timespec){0, 3000000}, NULL))

KEEP void in_kernel(long ms)
{
    static char bytes[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    double start, now;
    READ_CPU_MS(start);
    do
        READ_CPU_MS(now);
    while (read(zeros, bytes, sizeof bytes) > 0 && now < start + (double)ms);
    close(zeros);
}

KEEP void deep(long ms, int depth)
{
    volatile char room[1024] = {0};
    if (depth > 0)
        deep(ms, depth - 1);
    else
        burn(ms);
    room[1] = room[0];
}

KEEP void *in_thread(void *ms)
{
    burn((long)ms);
    return NULL;
}

KEEP void at_thread_exit(void *ms)
{
    burn((long)ms / 5);
    NO_TAIL_CALL();
}

KEEP void *with_destructor(void *ms)
{
    pthread_key_t key;
    pthread_key_create(&key, at_thread_exit);
    pthread_setspecific(key, ms);
    burn((long)ms);
    return NULL;
}

KEEP void *idle(void *unused)
{
    pause();
    return unused;
}

static void repeat(void (*function)(long), long count)
{
    while (count-- > 0)
        function(0);
}

static void start_tasks(char letter, long amount)
{
    pthread_t thread;
    if ((letter == 't' || letter == 'e') &&
        pthread_create(&thread, NULL, letter == 't' ? in_thread : with_destructor,
                       (void *)amount) == 0)
        pthread_join(thread, NULL);
    for (long i = 0; letter == 'i' && i < amount; i++)
        pthread_create(&thread, NULL, idle, NULL);
    pid_t child = letter == 'f' || letter == 'c' ? fork() : -1;
    if (child == 0 && letter == 'f') {
        in_child(amount);
        _exit(0);
    }
    while (child > 0 && waitpid(child, NULL, letter == 'c' ? WNOHANG : 0) == 0) {
        repeat(late, amount);
        nanosleep(&(struct timespec){0, 10000000}, NULL);
    }
    if (child > 0 && letter == 'c')
        exit(0);
}

KEEP void serve(char letter, long amount)
{
    if (letter == 'w' || letter == 'h' || letter == 'l')
        repeat(letter == 'w' ? warm : letter == 'h' ? hot : late, amount);
    else if (letter == 'b')
        burn(amount);
    else if (letter == 'k')
        in_kernel(amount);
    else if (letter == 'd')
        deep(amount, 256);
    else if (letter == 'u')
        prctl(PR_SET_DUMPABLE, 0);
    for (long i = 0; letter == 'p' && i < amount; i++) {
        short_nap(0);
        long_nap(0);
    }
    start_tasks(letter, amount);
    NO_TAIL_CALL();
}

int main(void)
{
    for (char line[99]; fgets(line, sizeof line, stdin);) {
        serve(line[0], strtol(line + 1, NULL, 10));
        printf("%d\n", getpid());
        fflush(stdout);
    }
    return 0;
}
