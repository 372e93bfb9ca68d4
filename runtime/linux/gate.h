/* The state that a child process must not inherit. The kernel zeroes this page at every kind of
 * fork, so a child that skips pthread_atfork() cannot race on its parent's counters. */
#ifndef RUNTIME_LINUX_GATE_H
#define RUNTIME_LINUX_GATE_H

#include <stdatomic.h>
#include <stdbool.h>

#if defined __x86_64__ || defined __i386__ || defined __arm__ || defined __riscv
#define ARCPROF_LARGEST_PAGE 4096
#else
#define ARCPROF_LARGEST_PAGE 65536
#endif

struct arcprof_gate {
    _Alignas(ARCPROF_LARGEST_PAGE) atomic_bool open; /* calls are counted and samples kept */
    bool has_xsave;
    bool active; /* the runtime has been set up in this process */
    atomic_int run_lock, modules_lock, arena_lock;
};

extern __attribute__((visibility("hidden"))) struct arcprof_gate arcprof_gate;

#endif
