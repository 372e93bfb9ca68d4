/* The functions that a program, or gcrt1.o, calls to steer the profiler. */
#include "arcprof/arcprof.h"

#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/process/run.h"
#include "runtime/linux/process/startup.h"
#include "runtime/linux/sample/join.h"
#include "runtime/linux/sample/sampler.h"
#include "runtime/linux/store/current_profile.h"

/* Does `action` inside a guard, once the run has begun. False if there can be no run. */
static bool in_run(bool (*action)(void))
{
    if (!arcprof_set_up())
        return false;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    bool done = arcprof_run_begin();
    if (done) {
        arcprof_thread_join(0);
        arcprof_current_profile();
        done = !action || action();
    }
    arcprof_guard_leave(&guard);
    return done;
}

static bool start(void)
{
    arcprof_run_resume();
    return true;
}

static bool stop(void)
{
    arcprof_sampler_flush_thread();
    arcprof_gate_close();
    return true;
}

static bool reset(void)
{
    arcprof_run_reset();
    return true;
}

static bool start_anew(void)
{
    if (arcprof_run_is_finished())
        arcprof_run_reset();
    return start();
}

void arcprof_start(void)
{
    in_run(start);
}

void arcprof_stop(void)
{
    in_run(stop);
}

void arcprof_reset(void)
{
    in_run(reset);
}

int arcprof_dump(void)
{
    return in_run(arcprof_run_dump) ? 0 : -1;
}

void moncontrol(int mode)
{
    in_run(mode ? start : stop);
}

ARCPROF_PUBLIC void __moncontrol(int mode) __attribute__((alias("moncontrol")));

/* The range is of no use to us: all code is profiled, wherever it is. */
ARCPROF_PUBLIC void __monstartup(uintptr_t low, uintptr_t high)
{
    (void)low;
    (void)high;
    in_run(NULL);
}

void monstartup(unsigned long lowpc, unsigned long highpc)
{
    (void)lowpc;
    (void)highpc;
    in_run(start_anew);
}

/* gcrt1.o has exit() call this too, but destructors are still to come then. */
void _mcleanup(void)
{
    if (!arcprof_is_called_by_exit((uintptr_t)__builtin_return_address(0)))
        arcprof_finish();
}
