#include "runtime/linux/patch/imports.h"

#include "runtime/linux/os/guard.h"
#include "runtime/linux/patch/caller_cache.h"
#include "runtime/linux/patch/counters.h"
#include "runtime/linux/patch/hooks.h"

enum {
    /* Binding can nest, through the resolver of an indirect function or a signal handler. */
    MOST_PENDING = 4,
    /* A call that has not arrived after this many other entries has been abandoned. */
    PATIENCE = 1024,
    /* In a cell's `destination`, while nothing is expected: the import has been called. */
    CALLED_UNBOUND = 1,
};

struct import {
    const struct arcprof_patched_module *module;
    uint32_t number;
};

static ARCPROF_THREAD_LOCAL struct pending_call {
    struct arcprof_import_cell *cell; /* NULL in a free entry */
    uintptr_t caller;
    unsigned entries_since;
} pending[MOST_PENDING];

/* The module is NULL if it has been unloaded. */
static struct import import_of(const struct arcprof_import_cell *cell)
{
    const struct arcprof_patched_module *module = arcprof_patched_module_of_stub((uintptr_t)cell);
    uintptr_t number = module ? (uintptr_t)(cell - module->cells->imports) : 0;
    bool is_import = module && number < module->plan->tables[ARCPROF_PLAN_IMPORTS].count;
    return (struct import){is_import ? module : NULL, (uint32_t)number};
}

static const struct arcprof_import *planned(struct import import)
{
    const struct arcprof_import *all =
        arcprof_plan_table(import.module->plan, ARCPROF_PLAN_IMPORTS);
    return &all[import.number];
}

static uintptr_t read_slot(struct import import)
{
    return *(const volatile uintptr_t *)(import.module->base + planned(import)->slot);
}

static bool is_bound(struct import import, uintptr_t target)
{
    uintptr_t offset = target - import.module->base;
    return offset < import.module->plan->plt_start || offset >= import.module->plan->plt_end;
}

static void publish(struct import import, uintptr_t target)
{
    uint64_t *stored = arcprof_counters_area(ARCPROF_SHARED_AREA) +
                       import.module->cells->first_counter + import.number;
    uint64_t value = arcprof_patched_target(target);
    uint64_t earlier = __sync_val_compare_and_swap(stored, 0, value);
    if (earlier != 0 && earlier != value)
        *stored = ARCPROF_TARGET_VARIES;
}

bool arcprof_imports_are_pending(void)
{
    for (size_t i = 0; i < MOST_PENDING; i++)
        if (pending[i].cell)
            return true;
    return false;
}

/* A call stays pending until it arrives, or turns out to have a target whose entry will not ask.
 * Such an entry counts nothing, or has counted this call in its cache. */
bool arcprof_imports_take_pending(uintptr_t caller, uintptr_t callee)
{
    bool is_taken = false;
    for (struct pending_call *call = pending; call < pending + MOST_PENDING; call++) {
        struct import import = call->cell ? import_of(call->cell) : (struct import){0};
        uintptr_t target = import.module ? read_slot(import) : 0;
        bool is_over = !import.module || ++call->entries_since > PATIENCE;
        if (import.module && is_bound(import, target)) {
            publish(import, target);
            bool is_this = !is_taken && call->caller == caller && target == callee;
            is_over |= is_this || arcprof_patched_uncounted_entry(target) == target ||
                       arcprof_caller_cache_take_back(call->caller, target);
            is_taken |= is_this;
        }
        if (is_over)
            call->cell = NULL;
    }
    return is_taken;
}

static void add_pending(uintptr_t caller, struct arcprof_import_cell *cell)
{
    struct pending_call *call = pending;
    while (call->cell && call < pending + MOST_PENDING - 1)
        call++;
    *call = (struct pending_call){cell, caller, 0};
}

static uintptr_t bind(uintptr_t caller, struct arcprof_import_cell *cell, bool is_programs)
{
    struct import import = import_of(cell);
    if (!import.module) /* Its stub has just run. */
        __builtin_unreachable();
    uintptr_t target = read_slot(import);
    if (is_programs)
        arcprof_imports_take_pending(0, 0);
    if (is_bound(import, target)) {
        publish(import, target);
        uintptr_t destination = arcprof_patched_uncounted_entry(target);
        __atomic_store_n(&cell->destination, destination, __ATOMIC_RELAXED);
        __atomic_store_n(&cell->expected, target, __ATOMIC_RELEASE);
        return destination;
    }
    if (is_programs)
        add_pending(caller, cell);
    __sync_val_compare_and_swap(&cell->destination, 0, CALLED_UNBOUND);
    return planned(import)->plt ? import.module->base + planned(import)->plt : target;
}

uintptr_t arcprof_bind_import(uintptr_t caller, struct arcprof_import_cell *cell)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    uintptr_t destination = bind(caller, cell, arcprof_current_guard == &guard);
    arcprof_guard_leave(&guard);
    return destination;
}

void arcprof_imports_publish(const struct arcprof_patched_module *module)
{
    for (uint32_t i = 0; i < module->plan->tables[ARCPROF_PLAN_IMPORTS].count; i++) {
        struct import import = {module, i};
        if (module->cells->imports[i].destination == CALLED_UNBOUND &&
            is_bound(import, read_slot(import)))
            publish(import, read_slot(import));
    }
}
