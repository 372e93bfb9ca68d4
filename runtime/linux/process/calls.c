#include "runtime/linux/process/calls.h"

#include "arcprof/arcprof.h"
#include "runtime/core/port.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/loader.h"
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/process/run.h"
#include "runtime/linux/sample/join.h"
#include "runtime/linux/store/current_profile.h"
#include "runtime/linux/store/modules.h"

#include <errno.h>

_Static_assert(offsetof(struct arcprof_arc_table, head.first) == ARCPROF_TABLE_MASK, "hook.h");
_Static_assert(offsetof(struct arcprof_arc_table, slots) == ARCPROF_TABLE_SLOTS, "hook.h");
_Static_assert(offsetof(struct arcprof_arc, callee) == ARCPROF_SLOT_CALLEE, "hook.h");
_Static_assert(offsetof(struct arcprof_arc, count) == (size_t)ARCPROF_SLOT_COUNT, "hook.h");
_Static_assert(sizeof(struct arcprof_arc) == (size_t)ARCPROF_SLOT_SIZE, "hook.h");

/* When memory has run out, a thread counts this many calls as lost before it tries again. */
enum { LOSSES_BETWEEN_TRIES = 4096 };

/* Bounds the loop in profile_for(). */
enum { MAX_TRIES = 16 };

static ARCPROF_THREAD_LOCAL unsigned losses_before_next_try;

bool arcprof_calls_has_arc(uintptr_t caller, uintptr_t callee)
{
    const struct arcprof_arc_table *table = arcprof_table;
    for (uint32_t i = arcprof_port_home(table, caller, callee); table->slots[i].callee;
         i = (i + 1) % table->head.capacity)
        if (table->slots[i].callee == callee && table->slots[i].caller == caller)
            return true;
    return false;
}

/* Counts a call of an arc that may be new. A table's limit is otherwise 0, so that the core comes
 * to us with each new arc, and the arc's modules are recorded before it is. Returns false, having
 * counted nothing, if a signal handler added an arc of its own in between. */
static bool admit(struct arcprof_arc_table *table, uintptr_t caller, uintptr_t callee)
{
    table->head.limit = table->head.used + 1;
    bool counted = arcprof_arcs_count(table, caller, callee);
    table->head.limit = 0;
    return counted;
}

static bool has_room(const struct arcprof_arc_table *table)
{
    return table->head.used < arcprof_thread_profile_arc_quota(table);
}

/* True if the arena already says which modules the arc's addresses are in, for this profile. */
static bool accepts_arc(const struct arcprof_thread_profile *profile, uintptr_t caller,
                        uintptr_t callee)
{
    return arcprof_modules_ready_for_arcs(caller, profile->thread.space) &&
           arcprof_modules_ready_for_arcs(callee, profile->thread.space) &&
           arcprof_thread_profile_is_current(profile);
}

/* Records the arc's modules, and returns the thread profile to count it in. Recording the callee's
 * module, or the work of another thread, can move the process to a layout that lacks the caller's,
 * so this may take several tries. */
static struct arcprof_thread_profile *profile_for(uintptr_t caller, uintptr_t callee)
{
    struct arcprof_thread_profile *profile;
    unsigned tries = 0;
    do {
        arcprof_modules_record_for_arcs(caller);
        arcprof_modules_record_for_arcs(callee);
        profile = arcprof_current_profile();
    } while (profile && !accepts_arc(profile, caller, callee) && ++tries < MAX_TRIES);
    return profile;
}

/* Counts a call, after making the run, the profile or the table that it needs. Returns false if
 * there is no memory. */
static bool prepare_and_count(uintptr_t caller, uintptr_t callee)
{
    if (!arcprof_run_begin())
        return false;
    arcprof_thread_join(callee);
    struct arcprof_thread_profile *profile = profile_for(caller, callee);
    if (!profile)
        return false;
    struct arcprof_arc_table *table = arcprof_series_at(&profile->arcs, profile->arcs.count - 1);
    if (!table || !has_room(table))
        table = arcprof_thread_profile_grow_arcs(profile);
    if (!table)
        return false;
    arcprof_table = table;
    while (!admit(table, caller, callee))
        continue;
    return true;
}

/* True if a new arc can go straight into `table`. This is the usual case, and needs no guard. */
static bool is_prepared(const struct arcprof_arc_table *table, uintptr_t caller, uintptr_t callee)
{
    int error = errno;
    const struct arcprof_thread_profile *profile = arcprof_current_profile_peek();
    bool prepared = profile && table == arcprof_table && has_room(table) &&
                    accepts_arc(profile, caller, callee);
    errno = error;
    return prepared;
}

struct arcprof_arc_table *arcprof_port_make_room(struct arcprof_arc_table *table, uintptr_t caller,
                                                 uintptr_t callee)
{
    /* A call from inside a guard is the runtime's own, to a function that the program defines. But
     * in a sandbox a guard blocks no signals, so the call may also be from a signal handler. */
    bool in_guard = arcprof_current_guard != NULL;
    if (in_guard && (!arcprof_is_sandboxed() || arcprof_is_runtime_code(caller)))
        return NULL;
    if (is_prepared(table, caller, callee))
        return admit(table, caller, callee) ? NULL : table;
    if (in_guard || losses_before_next_try > 0) {
        losses_before_next_try -= !in_guard;
        if (arcprof_run)
            arcprof_run_lose_call();
        return NULL;
    }
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    if (!prepare_and_count(caller, callee) && arcprof_run) {
        losses_before_next_try = LOSSES_BETWEEN_TRIES;
        arcprof_run_lose_call();
    }
    arcprof_guard_leave(&guard);
    return NULL;
}

void arcprof_calls_count(uintptr_t caller, uintptr_t callee)
{
    if (arcprof_gate.open && !prepare_and_count(caller, callee))
        arcprof_run_lose_call();
}

void arcprof_calls_visit(arcprof_call_visitor *visit, void *context)
{
    if (!arcprof_run)
        return;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    const struct arcprof_thread_profile *profile;
    for (struct arcprof_records all = ARCPROF_THREAD_PROFILES;
         (profile = arcprof_arena_next(&all));) {
        struct arcprof_arc_pass pass = {.profile = profile};
        const struct arcprof_arc *arc;
        while (profile->last_process == arcprof_process &&
               (arc = arcprof_thread_profile_next_arc(&pass)))
            visit(context, arc->callee, arc->count);
    }
    arcprof_guard_leave(&guard);
}

/* glibc's hooks call this name. Defining it keeps its profiler out of a static link. */
ARCPROF_PUBLIC void __mcount_internal(uintptr_t frompc, uintptr_t selfpc);
void __mcount_internal(uintptr_t frompc, uintptr_t selfpc)
{
    mcount_internal(frompc, selfpc);
}
