/* Turns the Linux sampler's samples, which come at the kernel's rate, into 100 ticks a second. */
#include "runtime/classic/ticks.h"

#include "gmon/format/mon_format.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/lock.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/sample/sampler.h"

#include <errno.h>
#include <pthread.h>

#define TICK_NS (ARCPROF_NS_PER_SECOND / GMON_MON_RATE)

static struct {
    atomic_int lock;
    arcprof_tick_listener *listeners[ARCPROF_TICK_USERS];
    uint64_t unspent_ns; /* of all threads: less than a tick */
} ticker = {.unspent_ns = TICK_NS / 2};

static void take_sample(uintptr_t pc, uint64_t cpu_ns)
{
    arcprof_lock(&ticker.lock);
    ticker.unspent_ns += cpu_ns;
    unsigned ticks = (unsigned)(ticker.unspent_ns / TICK_NS);
    ticker.unspent_ns %= TICK_NS;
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
    pthread_once(&once, prepare_for_forks);

    arcprof_lock(&ticker.lock);
    ticker.listeners[user] = listener;
    int result = arcprof_sampler_listen(anyone_listens() ? take_sample : NULL);
    if (result != 0 && listener) {
        guard.error = errno;
        ticker.listeners[user] = NULL;
    }
    arcprof_unlock(&ticker.lock);
    arcprof_guard_leave(&guard);
    return listener ? result : 0;
}
