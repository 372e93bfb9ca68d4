#include "analyzer/record/calls/arcs.h"

#include <stdlib.h>

/* A module that the run has loaded. */
struct loaded {
    struct call_module *module;
    uint32_t first_counter; /* 0 if the run has no counters for it */
    uint32_t index;         /* among the profile's modules; GMON_NONE while it is not there */
};

/* An address, by its offset in a module. `loaded` is NULL if it is unknown. */
struct address {
    struct loaded *loaded;
    uint32_t offset;
};

struct conversion {
    struct gmon_profile *profile;
    const struct run_counters *run;
    GArray *loaded;        /* struct loaded, in the order of the run's modules */
    GPtrArray *of_profile; /* struct loaded for each module of the profile, or NULL */
    struct loaded *c_library;
};

static struct loaded *find_loaded(const struct conversion *conversion, uint64_t number)
{
    for (guint i = 0; i < conversion->loaded->len; i++)
        if (g_array_index(conversion->loaded, struct loaded, i).module->number == number)
            return &g_array_index(conversion->loaded, struct loaded, i);
    return NULL;
}

static void note_obstacles(const struct conversion *conversion, struct call_module *module,
                           const struct arcprof_counted_module *entry)
{
    if (entry->obstacle && entry->obstacle < ARCPROF_OBSTACLE_LIMIT)
        module->obstacle = entry->obstacle;
    else if (module->plan.plan && !module->obstacle)
        module->obstacle = run_counters_obstacle(conversion->run);
}

static void list_modules(struct conversion *conversion, const struct call_modules *modules)
{
    const GArray *entries = conversion->run->modules;
    for (guint i = 0; i < entries->len; i++) {
        const struct arcprof_counted_module *entry =
            &g_array_index(entries, struct arcprof_counted_module, i);
        struct call_module *module = call_module_numbered(modules, entry->module);
        if (!module)
            continue;
        note_obstacles(conversion, module, entry);
        g_array_append_val(
            conversion->loaded,
            ((struct loaded){module, module->plan.plan ? entry->first_counter : 0, GMON_NONE}));
    }
    g_ptr_array_set_size(conversion->of_profile, (gint)conversion->profile->modules->len);
    for (guint i = 0; i < conversion->loaded->len; i++) {
        struct loaded *loaded = &g_array_index(conversion->loaded, struct loaded, i);
        for (guint index = 0; index < conversion->of_profile->len && loaded->index == GMON_NONE;
             index++)
            if (call_module_is(loaded->module, GMON_MODULE(conversion->profile, index)))
                conversion->of_profile->pdata[loaded->index = index] = loaded;
        if (loaded->module->is_c_library)
            conversion->c_library = loaded;
    }
}

static uint32_t index_in_profile(struct conversion *conversion, struct loaded *loaded)
{
    if (loaded->index == GMON_NONE) {
        const struct gmon_module *identity = &loaded->module->identity;
        struct gmon_module module = {.path = g_strdup(identity->path),
                                     .build_id = g_strdup(identity->build_id)};
        loaded->index = conversion->profile->modules->len;
        g_array_append_val(conversion->profile->modules, module);
        g_ptr_array_add(conversion->of_profile, loaded);
    }
    return loaded->index;
}

/* A call of one of the runtime's wrappers is meant for the C library's function of that name. */
static struct address unwrap(const struct conversion *conversion, struct address wrapper)
{
    GHashTableIter exports;
    void *name, *offset;
    if (!wrapper.loaded || !wrapper.loaded->module->is_runtime || !conversion->c_library)
        return wrapper;
    g_hash_table_iter_init(&exports, wrapper.loaded->module->exports);
    while (g_hash_table_iter_next(&exports, &name, &offset))
        if (GPOINTER_TO_SIZE(offset) == wrapper.offset &&
            (offset = g_hash_table_lookup(conversion->c_library->module->exports, name)))
            return (struct address){conversion->c_library, (uint32_t)GPOINTER_TO_SIZE(offset)};
    return wrapper;
}

/* An import whose target is not known is named by its PLT stub, if it has one. */
static struct address callee_of(const struct conversion *conversion, struct loaded *loaded,
                                const struct arcprof_site *site)
{
    if (!(site->flags & ARCPROF_SITE_IMPORT))
        return (struct address){loaded, site->callee};
    uint64_t target = run_counters_value(conversion->run, ARCPROF_SHARED_AREA,
                                         loaded->first_counter + site->callee);
    struct address callee = {find_loaded(conversion, target >> 32), (uint32_t)target};
    const struct arcprof_import *imports =
        arcprof_plan_table(loaded->module->plan.plan, ARCPROF_PLAN_IMPORTS);
    if (!callee.loaded && imports[site->callee].plt)
        return (struct address){loaded, imports[site->callee].plt};
    return unwrap(conversion, callee);
}

static struct loaded *module_of_arc(const struct conversion *conversion, uint32_t index)
{
    return index < conversion->of_profile->len ? conversion->of_profile->pdata[index] : NULL;
}

static int compare_end(const void *end, const void *site)
{
    uint64_t left = *(const uint64_t *)end, right = ((const struct arcprof_site *)site)->end;
    return (left > right) - (left < right);
}

/* The direct call or import that an arc's return address follows, or NULL. */
static const struct arcprof_site *site_before(const struct loaded *loaded, uint64_t return_address)
{
    if (!loaded || !loaded->first_counter)
        return NULL;
    const struct arcprof_plan *plan = loaded->module->plan.plan;
    uint64_t end = return_address - plan->base;
    return bsearch(&end, arcprof_plan_table(plan, ARCPROF_PLAN_SITES),
                   plan->tables[ARCPROF_PLAN_SITES].count, sizeof(struct arcprof_site),
                   compare_end);
}

static void doubt_callee(const struct conversion *conversion, const struct gmon_arc *arc)
{
    const struct loaded *loaded = module_of_arc(conversion, arc->callee_module);
    if (loaded)
        g_hash_table_add(loaded->module->doubted,
                         GSIZE_TO_POINTER(arc->callee - loaded->module->base));
}

/* The function that starts at an address of one of the profile's modules, or NULL. */
static const struct arcprof_planned_function *planned_function(const struct conversion *conversion,
                                                               uint32_t module, uint64_t address)
{
    const struct loaded *loaded = module_of_arc(conversion, module);
    const struct arcprof_plan *plan = loaded ? loaded->module->plan.plan : NULL;
    return plan ? arcprof_plan_function(plan, address - plan->base) : NULL;
}

static bool hides_tail_calls(const struct conversion *conversion, const struct gmon_arc *arc)
{
    const struct arcprof_planned_function *function =
        planned_function(conversion, arc->callee_module, arc->callee);
    return function && function->flags & ARCPROF_FUNCTION_HIDES_TAIL_CALLS;
}

/* Whether the function at `second` directly follows the one at `first`, which may then run into it.
 */
static bool are_neighbours(struct address first, const struct loaded *loaded, uint64_t second)
{
    const struct arcprof_plan *plan = loaded->module->plan.plan;
    const struct arcprof_planned_function *function =
        plan && first.loaded->module == loaded->module ? arcprof_plan_function(plan, first.offset)
                                                       : NULL;
    return function && arcprof_plan_function(plan, second - plan->base) == function + 1 &&
           function->flags & ARCPROF_FUNCTION_RUNS_INTO_NEXT;
}

/* A function that is entered with the return address of a call of another was reached by tail calls
 * that nothing counted. The other function is the best guess at its caller. That is no guess if the
 * other's module is not counted, since then only the module matters. */
static void correct_caller(struct conversion *conversion, struct gmon_arc *arc)
{
    struct loaded *caller = module_of_arc(conversion, arc->caller_module);
    const struct loaded *entered = module_of_arc(conversion, arc->callee_module);
    const struct arcprof_site *site = site_before(caller, arc->caller);
    if (!site || !entered || entered->module->is_instrumented)
        return;
    struct address called = callee_of(conversion, caller, site);
    uint64_t address = called.loaded ? called.loaded->module->base + called.offset : 0;
    bool is_same =
        called.loaded && called.loaded->module == entered->module && address == arc->callee;
    if (is_same && hides_tail_calls(conversion, arc)) /* it may have jumped to itself */
        doubt_callee(conversion, arc);
    if (!called.loaded || is_same)
        return;
    if (called.loaded->first_counter && !are_neighbours(called, entered, arc->callee))
        doubt_callee(conversion, arc);
    arc->caller = address + 1;
    arc->caller_module = index_in_profile(conversion, called.loaded);
}

static void *site_key(const struct gmon_arc *arc)
{
    return GSIZE_TO_POINTER(arc->caller ^ (uint64_t)arc->caller_module << 40);
}

/* If an indirect call has reached a function that hides tail calls, any other callee of that site
 * may have been reached through it. */
static void correct_entry_arcs(struct conversion *conversion)
{
    g_autoptr(GHashTable) doubted_sites = g_hash_table_new(NULL, NULL);
    struct gmon_profile *profile = conversion->profile;
    for (guint i = 0; i < profile->arcs->len; i++)
        if (hides_tail_calls(conversion, GMON_ARC(profile, i)))
            g_hash_table_add(doubted_sites, site_key(GMON_ARC(profile, i)));
    for (guint i = 0; i < profile->arcs->len; i++) {
        struct gmon_arc *arc = GMON_ARC(profile, i);
        if (g_hash_table_contains(doubted_sites, site_key(arc)) &&
            !hides_tail_calls(conversion, arc))
            doubt_callee(conversion, arc);
        correct_caller(conversion, arc);
    }
}

/* The module that a counter belongs to, or NULL. */
static struct loaded *owner_of(const struct conversion *conversion, uint32_t counter)
{
    for (guint i = conversion->loaded->len; i-- > 0;) {
        struct loaded *loaded = &g_array_index(conversion->loaded, struct loaded, i);
        if (loaded->first_counter && loaded->first_counter <= counter)
            return counter - loaded->first_counter <
                           arcprof_plan_counter_count(loaded->module->plan.plan)
                       ? loaded
                       : NULL;
    }
    return NULL;
}

/* Returns NULL if it adds none. A function with -pg has counted the call itself. */
static struct gmon_arc *add_arc(struct conversion *conversion, struct address site_end,
                                struct address callee, uint64_t count, uint32_t thread)
{
    if (!site_end.loaded || !callee.loaded || callee.loaded->module->is_instrumented)
        return NULL;
    struct gmon_arc arc = {
        .caller = site_end.loaded->module->base + site_end.offset,
        .callee = callee.loaded->module->base + callee.offset,
        .count = count,
        .caller_module = index_in_profile(conversion, site_end.loaded),
        .callee_module = index_in_profile(conversion, callee.loaded),
        .thread = thread,
    };
    g_array_append_val(conversion->profile->arcs, arc);
    return GMON_ARC(conversion->profile, conversion->profile->arcs->len - 1);
}

/* A cache adds to an arc that the table of arcs has too, and its caller needs the same correction.
 */
static void add_cached_arc(struct conversion *conversion, struct loaded *loaded,
                           const struct counter *counter, uint32_t thread)
{
    const struct arcprof_plan *plan = loaded->module->plan.plan;
    uint32_t word = counter->index - loaded->first_counter - arcprof_plan_cache_counter(plan, 0);
    if (word % ARCPROF_CACHE_COUNTERS !=
        offsetof(struct arcprof_caller_cache, count) / sizeof(uint64_t))
        return;
    const uint32_t *functions = arcprof_plan_table(plan, ARCPROF_PLAN_CALLER_CACHES);
    uint64_t caller = run_counters_value(conversion->run, counter->area, counter->index + 1);
    struct gmon_arc *arc = add_arc(
        conversion, (struct address){find_loaded(conversion, caller >> 32), (uint32_t)caller},
        (struct address){loaded, functions[word / ARCPROF_CACHE_COUNTERS]}, counter->value, thread);
    if (arc)
        correct_caller(conversion, arc);
}

static void add_site_arc(struct conversion *conversion, const struct counter *counter,
                         uint32_t thread)
{
    struct loaded *loaded = owner_of(conversion, counter->index);
    if (!loaded)
        return;
    const struct arcprof_plan *plan = loaded->module->plan.plan;
    uint32_t number = counter->index - loaded->first_counter;
    const struct arcprof_site *sites = arcprof_plan_table(plan, ARCPROF_PLAN_SITES);
    if (number >= plan->tables[ARCPROF_PLAN_SITES].count)
        add_cached_arc(conversion, loaded, counter, thread);
    else
        add_arc(conversion, (struct address){loaded, sites[number].end},
                callee_of(conversion, loaded, &sites[number]), counter->value, thread);
}

static uint32_t add_pool(struct gmon_profile *profile)
{
    struct gmon_thread pool = {.rate = gmon_profile_highest_rate(profile, 1),
                               .start_module = GMON_MODULE_UNKNOWN};
    g_array_append_val(profile->threads, pool);
    return profile->threads->len - 1;
}

static void add_site_arcs(struct conversion *conversion, bool is_pooled)
{
    struct gmon_profile *profile = conversion->profile;
    uint32_t pool = is_pooled ? add_pool(profile) : GMON_NONE;
    for (guint i = 0; is_pooled && i < profile->arcs->len; i++)
        GMON_ARC(profile, i)->thread = pool;
    const GArray *counters = conversion->run->counters;
    for (guint i = 0; i < counters->len; i++) {
        const struct counter *counter = &g_array_index(counters, struct counter, i);
        if (counter->area <= ARCPROF_SCRATCH_AREA)
            continue;
        const struct gmon_thread_id *id =
            is_pooled ? NULL
                      : gmon_profile_thread_id(profile, counter->area - ARCPROF_SCRATCH_AREA);
        if (!id && pool == GMON_NONE)
            pool = add_pool(profile);
        add_site_arc(conversion, counter, id ? id->thread : pool);
    }
}

/* gprof looks up a caller's address as it stands, so it would take a jump that ends a function for
 * a call from the next one. No jump is shorter than two bytes. */
static void keep_callers_inside(const struct conversion *conversion)
{
    for (guint i = 0; i < conversion->profile->arcs->len; i++) {
        struct gmon_arc *arc = GMON_ARC(conversion->profile, i);
        arc->caller -= planned_function(conversion, arc->caller_module, arc->caller) != NULL;
    }
}

void record_add_counted_arcs(struct gmon_profile *profile, const struct run_counters *run,
                             struct call_modules *modules, bool is_pooled)
{
    g_autoptr(GArray) loaded = g_array_new(false, false, sizeof(struct loaded));
    g_autoptr(GPtrArray) of_profile = g_ptr_array_new();
    struct conversion conversion = {profile, run, loaded, of_profile, NULL};
    list_modules(&conversion, modules);
    correct_entry_arcs(&conversion);
    add_site_arcs(&conversion, is_pooled);
    keep_callers_inside(&conversion);
}
