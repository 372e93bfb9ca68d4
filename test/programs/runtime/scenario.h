/* Each program here is a set of scenarios. Its first argument names one, whose result is its exit
 * status. Include this first. */
#ifndef TEST_PROGRAMS_RUNTIME_SCENARIO_H
#define TEST_PROGRAMS_RUNTIME_SCENARIO_H

#include "spin.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                                \
            _exit(1);                                                                              \
        }                                                                                          \
    } while (0)

/* Defines a function that does nothing, or that burns CPU time. */
#define EMPTY(name)                                                                                \
    KEEP void name(void)                                                                           \
    {                                                                                              \
        NO_TAIL_CALL();                                                                            \
    }
#define BUSY(name, ms)                                                                             \
    KEEP void name(void)                                                                           \
    {                                                                                              \
        SPIN_MS(ms);                                                                               \
    }

#define TEN_TIMES(code) code code code code code code code code code code
#define TEN_CALLS(callee)                                                                          \
    (callee)(), (callee)(), (callee)(), (callee)(), (callee)(), (callee)(), (callee)(),            \
        (callee)(), (callee)(), (callee)();

/* Defines a function that calls another from a thousand places. */
#define THOUSAND_ARCS(name, callee)                                                                \
    KEEP void name(void)                                                                           \
    {                                                                                              \
        TEN_TIMES(TEN_TIMES(TEN_CALLS(callee))) NO_TAIL_CALL();                                    \
    }

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(function) ((struct scenario){#function, function})

/* The second argument, as a number. */
static long amount;

static int run_scenario(int argc, char **argv, const struct scenario *scenarios)
{
    amount = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (; argc > 1 && scenarios->name; scenarios++) {
        if (strcmp(scenarios->name, argv[1]) == 0) {
            scenarios->run();
            return 0;
        }
    }
    return 2;
}

#define SCENARIOS(...)                                                                             \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        return run_scenario(argc, argv, (struct scenario[]){__VA_ARGS__, {NULL, NULL}});           \
    }

static inline void in_thread(void *(*start)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, start, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static inline void in_child(void (*work)(void))
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        work();
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* Tells the test that this point has been reached, and waits for a line from it. */
static inline void meet_test(void)
{
    char byte;
    CHECK(write(STDOUT_FILENO, "\n", 1) == 1 && read(STDIN_FILENO, &byte, 1) >= 0);
}

#endif
