/* The state that a child process must not inherit. The kernel zeroes this page at every kind of
 * fork, so a child that skips pthread_atfork() cannot race on its parent's counters. */
#ifndef RUNTIME_LINUX_GATE_H
#define RUNTIME_LINUX_GATE_H

#include <stdatomic.h>
#include <stdbool.h>

#if defined __x86_64__ || defined __i386__ || (defined __riscv && __riscv_xlen == 64)
#define ARCPROF_LARGEST_PAGE 4096
#elif defined __aarch64__ || defined __arm__
#define ARCPROF_LARGEST_PAGE 65536
#else
#error "arcprof's Linux runtime supports x86-64, i386, AArch64, ARM and RISC-V 64"
#endif

struct arcprof_gate {
    /* Not 0 while calls are counted and samples kept. It is then 1, or on x86-64 the offset of
     * arcprof_table in TLS, which saves the hook a load. */
    _Alignas(ARCPROF_LARGEST_PAGE) atomic_intptr_t open;
    bool active; /* the runtime has been set up in this process */
    atomic_int run_lock, modules_lock, arena_lock, counters_lock;
};

extern __attribute__((visibility("hidden"))) struct arcprof_gate arcprof_gate;

/* A copy of `open` that children do inherit. */
extern __attribute__((visibility("hidden"))) atomic_bool arcprof_gate_should_be_open;

void arcprof_gate_open(void);

/* Returns whether it was open. */
bool arcprof_gate_close(void);

/* Sets the gate up in a new process. In a child it opens if the parent's was open. */
void arcprof_gate_init(void);

#endif
