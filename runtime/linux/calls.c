#include "runtime/linux/calls.h"

#include "arcprof/arcprof.h"
#include "runtime/core/port.h"
#include "runtime/linux/loader.h"
#include "runtime/linux/modules.h"
#include "runtime/linux/run.h"
#include "runtime/linux/thread.h"

#include <errno.h>

_Static_assert(offsetof(struct arcprof_arc_table, head.first) == ARCPROF_TABLE_MASK, "hook.h");
_Static_assert(offsetof(struct arcprof_arc_table, slots) == ARCPROF_TABLE_SLOTS, "hook.h");
_Static_assert(offsetof(struct arcprof_arc, callee) == ARCPROF_SLOT_CALLEE, "hook.h");
_Static_assert(offsetof(struct arcprof_arc, count) == (size_t)ARCPROF_SLOT_COUNT, "hook.h");
_Static_assert(sizeof(struct arcprof_arc) == (size_t)ARCPROF_SLOT_SIZE, "hook.h");

/* With no memory left, a thread loses this many calls before it asks the kernel again. */
enum { LOSSES_BETWEEN_TRIES = 4096 };

static union {
    struct arcprof_arc_table table;
    char with_one_slot[sizeof(struct arcprof_arc_table) + sizeof(struct arcprof_arc)];
} empty;

ARCPROF_THREAD_LOCAL struct arcprof_arc_table *arcprof_table = &empty.table;
static ARCPROF_THREAD_LOCAL unsigned losses_before_next_try;

void arcprof_calls_forget_table(void)
{
    arcprof_table = &empty.table;
}

static bool is_in_every_process(uintptr_t address)
{
    return arcprof_image_holds(arcprof_loader_executable(), address) ||
           arcprof_image_holds(arcprof_loader_libc(), address);
}

/* A table's limit is raised for one arc at a time. So the core comes to us with each new arc, and
 * its modules are recorded before it is. */
static struct arcprof_arc_table *admit_one_arc(struct arcprof_arc_table *table, uintptr_t caller,
                                               uintptr_t callee)
{
    if (!is_in_every_process(caller) || !is_in_every_process(callee))
        arcprof_thread.ledger->has_library_arcs = true;
    table->head.limit = table->head.used + 1;
    return table;
}

static bool has_room(const struct arcprof_arc_table *table)
{
    return table->head.used < arcprof_ledger_arc_quota(table);
}

static struct arcprof_arc_table *prepare_table(uintptr_t caller, uintptr_t callee)
{
    if (!arcprof_run_begin())
        return NULL;
    if (!arcprof_thread.joined)
        arcprof_thread_join(callee, arcprof_workspace_new());
    uint32_t space;
    do {
        space = arcprof_modules_space();
        arcprof_modules_record(caller);
        arcprof_modules_record(callee);
    } while (space != arcprof_modules_space());
    struct arcprof_ledger *ledger = arcprof_thread_ledger();
    if (!ledger)
        return NULL;
    struct arcprof_arc_table *table = arcprof_series_at(&ledger->arcs, ledger->arcs.count - 1);
    if (!table || !has_room(table))
        table = arcprof_ledger_grow_arcs(ledger);
    if (!table)
        return NULL;
    arcprof_table = table;
    return admit_one_arc(table, caller, callee);
}

/* The usual case, which needs no system call. */
static bool is_prepared(const struct arcprof_arc_table *table, uintptr_t caller, uintptr_t callee)
{
    int error = errno;
    bool prepared = table == arcprof_table && has_room(table) && arcprof_modules_recorded(caller) &&
                    arcprof_modules_recorded(callee) &&
                    arcprof_thread.ledger->thread.space == arcprof_modules_space();
    errno = error;
    return prepared;
}

struct arcprof_arc_table *arcprof_port_make_room(struct arcprof_arc_table *table, uintptr_t caller,
                                                 uintptr_t callee)
{
    if (arcprof_current_guard)
        return NULL;
    if (is_prepared(table, caller, callee))
        return admit_one_arc(table, caller, callee);
    if (losses_before_next_try > 0) {
        losses_before_next_try--;
        arcprof_run_lose_call();
        return NULL;
    }
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    table = prepare_table(caller, callee);
    if (!table && arcprof_run) {
        losses_before_next_try = LOSSES_BETWEEN_TRIES;
        arcprof_run_lose_call();
    }
    arcprof_guard_leave(&guard);
    return table;
}

void arcprof_calls_visit(arcprof_call_visitor *visit, void *context)
{
    if (!arcprof_run)
        return;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    const struct arcprof_ledger *ledger;
    for (struct arcprof_records all = ARCPROF_LEDGERS; (ledger = arcprof_arena_next(&all));) {
        struct arcprof_arc_pass pass = {.ledger = ledger};
        const struct arcprof_arc *arc;
        while (ledger->last_process == arcprof_process && (arc = arcprof_ledger_next_arc(&pass)))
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

/* The hooks of -finstrument-functions. Weak, since programs define their own. */
ARCPROF_PUBLIC __attribute__((weak)) void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_enter(void *function, void *site)
{
    mcount_internal((uintptr_t)site, (uintptr_t)function);
}

ARCPROF_PUBLIC __attribute__((weak)) void __cyg_profile_func_exit(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site)
{
    (void)function;
    (void)site;
}
