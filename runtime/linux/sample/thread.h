/* What the runtime keeps for each thread that it samples. Call these inside a guard. */
#ifndef RUNTIME_LINUX_SAMPLE_THREAD_H
#define RUNTIME_LINUX_SAMPLE_THREAD_H

#include "runtime/linux/os/system.h"
#include "runtime/linux/sample/account.h"
#include "runtime/linux/sample/lockstep.h"
#include "runtime/linux/sample/perf_event.h"
#include "runtime/linux/sample/signal_stack.h"
#include "runtime/linux/sample/tick_timer.h"

enum { ARCPROF_USUAL_DEPTH = 256, ARCPROF_MAX_DEPTH = 16384 };

/* Why samples at the kernel's tick would mislead in a thread. */
enum arcprof_tick_bias { ARCPROF_NO_BIAS, ARCPROF_BIAS_BUSY_START, ARCPROF_BIAS_LOCKSTEP };

/* What interrupts a thread for its samples; see sources.h. */
struct arcprof_sources {
    int signal; /* 0 while there is no source */
    struct arcprof_tick_timer timer;
    struct arcprof_perf_event perf;
    bool perf_is_unasked; /* the event is there because of `bias`, not of ARCPROF_HZ */
    enum arcprof_tick_bias bias;
    uint32_t busy_start_samples;
    uint64_t started_cpu_ns;
    struct arcprof_lockstep lockstep;
};

/* The state of walking a thread's stack; see stack_walk.h. */
struct arcprof_stack_walk {
    uintptr_t stack_top;
    uintptr_t *deep_frames; /* ARCPROF_MAX_DEPTH of them, mapped when `frames` first overflows */
    /* The last walk of a deep stack, which stands for further samples until `fresh_until_ns`. */
    struct arcprof_thread_profile *profile;
    uint32_t frame;
    uintptr_t sp;
    uint64_t fresh_until_ns;
    uintptr_t frames[ARCPROF_USUAL_DEPTH];
};

/* One mapping holds this, and the small signal stack below it. */
struct arcprof_sampler {
    struct arcprof_sampler *previous, *next;

    /* Set by the thread's creator. */
    void *(*start)(void *);
    void *argument;
    bool starts_on_busy_machine;

    /* The thread's tick clocks at its last tick, and its CPU clock at its last perf event. */
    uint64_t user_ticks_ns, system_ticks_ns, perf_cpu_ns;
    uint64_t wait_check_cpu_ns; /* its CPU clock at its last check before a wait */
    uint64_t listened_cpu_ns;   /* how much of its CPU clock the listener has been told of */
    uint64_t overhead_ns;       /* what taking samples has cost since the last one that was kept */

    struct arcprof_signal_stacks signal_stacks;
    struct arcprof_sources sources;
    struct arcprof_account account;
    struct arcprof_stack_walk walk;
};

struct arcprof_thread {
    bool joined;
    uint16_t waits_before_check, waits_between_checks;
    struct arcprof_sampler *sampler; /* NULL while the thread is not being sampled */
};

extern ARCPROF_THREAD_LOCAL struct arcprof_thread arcprof_thread;

/* Returns a zeroed sampler with its small signal stack, or NULL. Under RLIMIT_AS, all samplers
 * together take only a small share of the address space. */
struct arcprof_sampler *arcprof_sampler_new(void);
void arcprof_sampler_free(struct arcprof_sampler *sampler);

/* Gives the sampler its `deep_frames`, if there is room. */
bool arcprof_sampler_map_deep_frames(struct arcprof_sampler *sampler);

/* Calls `visit` with each sampler of the process. None is made or freed meanwhile. */
void arcprof_samplers_visit(void (*visit)(struct arcprof_sampler *));

/* Call it in a new child, where only the calling thread's sampler is still in use. */
void arcprof_samplers_follow_fork(void);

#endif
