/* Shared by the cases. Include it first: it selects the POSIX level. */
#ifndef SPIN_H
#define SPIN_H

#define _XOPEN_SOURCE 700
#include <time.h>

/* KEEP leaves a function whole: not inlined, cloned or merged with a twin. */
#ifdef __clang__
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif

/* Placed after a function's last call, stops it from becoming a jump. */
#define NO_TAIL_CALL() __asm__ volatile("")

/* Stores the calling thread's CPU time, in milliseconds, in `out`. */
#define READ_CPU_MS(out)                                                                           \
    do {                                                                                           \
        struct timespec cpu_now;                                                                   \
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu_now);                                          \
        (out) = cpu_now.tv_sec * 1e3 + cpu_now.tv_nsec / 1e6;                                      \
    } while (0)

/* Burns `ms` of thread CPU time, over 99% of it in user space. A macro, so the time is the
 * enclosing function's own and no profiled call is added. The stretches between readings of the
 * clock grow and then shrink: each reading lets a busy kernel switch threads between its ticks,
 * and a thread that did so all the time would meet few of them. The times stay in memory,
 * since QEMU 7.2 can lose the x87 registers at a signal. */
#define SPIN_MS(ms)                                                                                \
    do {                                                                                           \
        volatile double spin_last, spin_now, spin_left = (ms);                                     \
        unsigned spin_state = 1, spin_rounds = 100000;                                             \
        READ_CPU_MS(spin_now);                                                                     \
        do {                                                                                       \
            for (unsigned spin_i = 0; spin_i < spin_rounds; spin_i++) {                            \
                spin_state = spin_state * 1664525u + 1013904223u;                                  \
                __asm__ volatile("" : "+r"(spin_state));                                           \
            }                                                                                      \
            spin_last = spin_now;                                                                  \
            READ_CPU_MS(spin_now);                                                                 \
            spin_left -= spin_now - spin_last;                                                     \
            if (spin_left > 8 * (spin_now - spin_last) && spin_rounds < 100000000)                 \
                spin_rounds *= 2;                                                                  \
            else if (spin_left < 3 * (spin_now - spin_last) && spin_rounds > 100000)               \
                spin_rounds /= 2;                                                                  \
        } while (spin_left > 0);                                                                   \
    } while (0)

#endif
