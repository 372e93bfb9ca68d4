/* The runtime's part of each thread. A thread joins when it starts, or failing that at its first
 * call of the hook. Call these inside a guard. */
#ifndef RUNTIME_LINUX_THREAD_H
#define RUNTIME_LINUX_THREAD_H

#include "runtime/linux/os/system.h"
#include "runtime/linux/sample/timers.h"
#include "runtime/linux/store/thread_profile.h"

enum { ARCPROF_MAX_DEPTH = 16384 };

/* A thread's own mapping, of which it touches a page or two. */
struct arcprof_workspace {
    uintptr_t frames[ARCPROF_MAX_DEPTH];
    /* The program's own SA_ONSTACK handlers may come to run here too. */
    char signal_stack[128 << 10];

    /* Set by the thread's creator. */
    void *(*start)(void *);
    void *argument;
    bool blocks_signal;

    stack_t programs_signal_stack; /* what the program believes it has, while ours stands in */
    uintptr_t stack_top;
    struct arcprof_timers timers;
    struct arcprof_account {
        uint64_t cpu_ns, user_ns, system_ns; /* the thread's clocks when they were last read */
        int64_t owed_ns;                     /* CPU time that no frame has been charged with */
        uint32_t odd_ns;                     /* charged, but too little for a unit of weight */
        struct arcprof_thread_profile *last_profile; /* the one that last_frame is in */
        uint32_t last_frame;
        uint64_t next_walk_ns;
    } account;
};

struct arcprof_thread {
    bool joined, is_main;
    struct arcprof_workspace *workspace; /* NULL while the thread is not being sampled */
};

extern ARCPROF_THREAD_LOCAL struct arcprof_thread arcprof_thread;

void arcprof_threads_init(void);

/* NULL if there is no memory. */
struct arcprof_workspace *arcprof_workspace_new(void);
void arcprof_workspace_free(struct arcprof_workspace *workspace);

/* Starts to sample the calling thread, which owns `workspace` from now on. `start` is an address in
 * its start function. */
void arcprof_thread_join(uintptr_t start, struct arcprof_workspace *workspace);

/* Makes the thread that called fork() the main thread of the child. */
void arcprof_thread_follow_fork(void);

#endif
