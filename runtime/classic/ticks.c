/* Turns the Linux sampler's samples, which come at the kernel's rate, into 100 ticks a second. */
#include "runtime/classic/ticks.h"

#include "gmon/format/mon_format.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/lock.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/process/startup.h"
#include "runtime/linux/sample/sampler.h"

#include <errno.h>
#include <pthread.h>

#define TICK_NS (ARCPROF_NS_PER_SECOND / GMON_MON_RATE)

static struct {
    atomic_int lock;
    arcprof_tick_listener *listeners[ARCPROF_TICK_USERS];
    uint32_t next_phase_ns;
} ticker = {.next_phase_ns = TICK_NS / 2};

/* The calling thread's CPU time since its last tick; 0 before its first sample. If threads shared
 * this, chance would decide which of them gets each tick. */
static ARCPROF_THREAD_LOCAL uint32_t unspent_ns;

/* Threads start at evenly spread points of a tick, so many short ones get their share too. */
static uint32_t first_phase_ns(void)
{
    enum { GOLDEN_STEP_NS = TICK_NS / 1000 * 618 };
    uint32_t phase_ns = ticker.next_phase_ns;
    ticker.next_phase_ns = (phase_ns + GOLDEN_STEP_NS) % TICK_NS;
    return phase_ns;
}

static void take_sample(uintptr_t pc, uint64_t cpu_ns)
{
    arcprof_lock(&ticker.lock);
    cpu_ns += unspent_ns ? unspent_ns : first_phase_ns();
    unsigned ticks = (unsigned)(cpu_ns / TICK_NS);
    unspent_ns = (uint32_t)(cpu_ns % TICK_NS) | 1;
    for (size_t user = 0; ticks > 0 && user < ARCPROF_TICK_USERS; user++)
        if (ticker.listeners[user])
            ticker.listeners[user](pc, ticks);
    arcprof_unlock(&ticker.lock);
}

/* The thread that held the lock is not in the child. */
static void free_lock_in_child(void)
{
    atomic_store(&ticker.lock, 0);
}

static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, free_lock_in_child);
}

static bool anyone_listens(void)
{
    for (size_t user = 0; user < ARCPROF_TICK_USERS; user++)
        if (ticker.listeners[user])
            return true;
    return false;
}

int arcprof_ticks_listen(enum arcprof_tick_user user, arcprof_tick_listener *listener)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    arcprof_set_up();
    pthread_once(&once, prepare_for_forks);

    arcprof_lock(&ticker.lock);
    ticker.listeners[user] = listener;
    bool failed = !arcprof_sampler_listen(anyone_listens() ? take_sample : NULL) && listener;
    if (failed) {
        guard.error = EAGAIN;
        ticker.listeners[user] = NULL;
    }
    arcprof_unlock(&ticker.lock);
    arcprof_guard_leave(&guard);
    return failed ? -1 : 0;
}
