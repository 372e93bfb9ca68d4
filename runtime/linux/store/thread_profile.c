#include "runtime/linux/store/thread_profile.h"

#include "runtime/core/block.h"
#include "runtime/linux/os/lock.h"
#include "runtime/linux/process/run.h"
#include "runtime/linux/sample/timers.h"
#include "runtime/linux/store/modules.h"

#include <unistd.h>

enum {
    /* The first processes of a run keep their thread profiles, so that reports can tell them apart.
     */
    DISTINCT_PROCESSES = 8,
    FIRST_CAPACITY = 128,
    /* Up to here a table grows fast and stays sparse: a collision costs a mispredicted branch. */
    SPARSE_CAPACITY = 8192,
    PROFILES_PER_SKIP = 16,
    KINDS_REMEMBERED = 31,
};

static atomic_uint distinct_processes = DISTINCT_PROCESSES;

/* Hints that keep the start of a thread quick beside thousands of others. A search goes on from the
 * last find. After one that fails, the next few threads of that kind make a thread profile without
 * one. */
static _Atomic uint64_t last_found; /* the segment, then the offset */
static struct shortage {
    atomic_uintptr_t start;
    atomic_int searches_to_skip;
} shortages[KINDS_REMEMBERED];

void arcprof_thread_profiles_follow_fork(void)
{
    last_found = 0;
    for (size_t i = 0; i < KINDS_REMEMBERED; i++)
        shortages[i].searches_to_skip = 0;
}

void arcprof_thread_profiles_keep_processes_apart(void)
{
    distinct_processes = UINT32_MAX;
}

void *arcprof_series_at(const struct arcprof_series *series, uint32_t index)
{
    return index < series->count ? arcprof_arena_at(series->tables[index]) : NULL;
}

void arcprof_series_add(struct arcprof_series *series, arcprof_ref table)
{
    series->tables[series->count] = table;
    series->count++;
}

static bool within_reach(const struct arcprof_series *series)
{
    for (uint32_t i = 0; i < series->count; i++)
        if (!arcprof_series_at(series, i))
            return false;
    return true;
}

static bool is_of_kind(const struct arcprof_thread_profile *profile,
                       const struct arcprof_thread_block *kind)
{
    const struct arcprof_thread_block *thread = &profile->thread;
    return thread->start == kind->start && thread->block.flags == kind->block.flags &&
           thread->space == kind->space &&
           (profile->last_process == kind->process || thread->process >= distinct_processes);
}

/* The hook counts a known pair of addresses without asking whose they are. So a thread profile is
 * safe to go on with only if we have the same plugins at those addresses. */
static bool has_only_our_plugins(const struct arcprof_thread_profile *profile)
{
    for (uint32_t i = 0; i < profile->plugin_count; i++)
        if (i == ARCPROF_MAX_PLUGINS ||
            !arcprof_modules_confirm(profile->plugins[i], profile->thread.space))
            return false;
    return true;
}

static bool take_over(struct arcprof_thread_profile *profile,
                      const struct arcprof_thread_block *kind)
{
    if (!arcprof_mutex_try(&profile->owner))
        return false;
    bool is_ours = profile->last_process == kind->process;
    uint32_t exposures = arcprof_modules_exposures();
    bool is_checked = is_ours && profile->exposures == exposures;
    if (!within_reach(&profile->arcs) || !within_reach(&profile->frames) ||
        (!is_checked && !has_only_our_plugins(profile))) {
        arcprof_thread_profile_release(profile);
        return false;
    }
    if (!is_ours)
        profile->thread.pid = 0;
    profile->last_process = kind->process;
    profile->exposures = exposures;
    return true;
}

static struct arcprof_thread_profile *create(const struct arcprof_thread_block *kind)
{
    struct arcprof_thread_profile *profile = (void *)arcprof_arena_add_record(sizeof *profile);
    if (!profile)
        return NULL;
    struct arcprof_thread_block *thread = &profile->thread;
    thread->block.flags = kind->block.flags;
    thread->id = ++arcprof_run->profile_count;
    thread->space = kind->space;
    thread->process = profile->last_process = kind->process;
    thread->pid = (uint32_t)getpid();
    thread->start = kind->start;
    thread->rate = arcprof_rates.weight_per_second;
    profile->exposures = arcprof_modules_exposures();
    arcprof_mutex_init(&profile->owner);
    arcprof_mutex_try(&profile->owner);
    arcprof_block_publish(&thread->block, ARCPROF_BLOCK_THREAD);
    return profile;
}

bool arcprof_thread_profile_is_current(const struct arcprof_thread_profile *profile)
{
    return profile->thread.space == arcprof_modules_space() &&
           (profile->plugin_count == 0 || profile->exposures == arcprof_modules_exposures());
}

bool arcprof_thread_profile_has_plugin(const struct arcprof_thread_profile *profile,
                                       uintptr_t plugin)
{
    for (uint32_t i = 0; plugin && i < profile->plugin_count; i++)
        if (i == ARCPROF_MAX_PLUGINS || profile->plugins[i] == plugin)
            return true;
    return !plugin;
}

static struct arcprof_thread_profile *find_free(struct arcprof_records *records,
                                                const struct arcprof_thread_block *kind,
                                                uintptr_t plugin)
{
    struct arcprof_thread_profile *profile;
    while ((profile = arcprof_arena_next(records)))
        if (is_of_kind(profile, kind) && arcprof_thread_profile_has_plugin(profile, plugin) &&
            take_over(profile, kind))
            break;
    return profile;
}

static struct arcprof_thread_profile *find_next_free(const struct arcprof_thread_block *kind)
{
    struct shortage *shortage = &shortages[kind->start % KINDS_REMEMBERED];
    if (shortage->start == kind->start && shortage->searches_to_skip-- > 0)
        return NULL;
    uint64_t from = last_found;
    struct arcprof_records records = {ARCPROF_BLOCK_THREAD, (uint32_t)(from >> 32), (uint32_t)from};
    struct arcprof_thread_profile *profile = find_free(&records, kind, 0);
    if (!profile && from != 0) {
        records = ARCPROF_THREAD_PROFILES;
        profile = find_free(&records, kind, 0);
    }
    if (profile)
        last_found = (uint64_t)records.segment << 32 | records.offset;
    shortage->start = (uintptr_t)kind->start;
    shortage->searches_to_skip =
        profile ? 0 : (int)(arcprof_run->profile_count / PROFILES_PER_SKIP);
    return profile;
}

struct arcprof_thread_profile *arcprof_thread_profile_acquire(uintptr_t start, bool is_main)
{
    struct arcprof_thread_block kind = {.block.flags = is_main ? ARCPROF_THREAD_MAIN : 0,
                                        .space = arcprof_modules_space(),
                                        .process = arcprof_process,
                                        .start = start};
    struct arcprof_thread_profile *profile = find_next_free(&kind);
    return profile ? profile : create(&kind);
}

/* Without the trade, each child that loads a plugin would leave a thread profile that no later
 * child could start with. Each trade is for a thread profile with more plugins, so trading ends. */
struct arcprof_thread_profile *
arcprof_thread_profile_add_plugin(struct arcprof_thread_profile *profile, uintptr_t plugin)
{
    if (arcprof_thread_profile_has_plugin(profile, plugin))
        return profile;
    struct arcprof_thread_block kind = profile->thread;
    kind.process = arcprof_process;
    struct arcprof_thread_profile *other = find_free(&ARCPROF_THREAD_PROFILES, &kind, plugin);
    if (other && other->plugin_count > profile->plugin_count) {
        arcprof_thread_profile_release(profile);
        return other;
    }
    if (other)
        arcprof_thread_profile_release(other);
    if (profile->plugin_count < ARCPROF_MAX_PLUGINS)
        profile->plugins[profile->plugin_count] = plugin;
    profile->plugin_count++;
    profile->exposures = arcprof_modules_exposures();
    return profile;
}

void arcprof_thread_profile_release(struct arcprof_thread_profile *profile)
{
    pthread_mutex_unlock(&profile->owner);
}

struct arcprof_arc_table *arcprof_thread_profile_grow_arcs(struct arcprof_thread_profile *profile)
{
    if (profile->arcs.count == ARCPROF_MAX_TABLES)
        return NULL;
    uint32_t capacity = FIRST_CAPACITY;
    for (uint32_t i = 0; i < profile->arcs.count; i++)
        capacity *= capacity < SPARSE_CAPACITY ? 4 : 2;
    /* One slot more, which stays empty, ends the hook's search. */
    struct arcprof_arc_table *table;
    arcprof_ref ref =
        arcprof_arena_add_table(sizeof *table + ((size_t)capacity + 1) * sizeof table->slots[0]);
    if (!ref)
        return NULL;
    table = arcprof_arena_at(ref);
    arcprof_arcs_init(table, capacity, 0, profile->thread.id);
    table->head.first = (capacity - 1) * (uint32_t)sizeof table->slots[0];
    arcprof_series_add(&profile->arcs, ref);
    return table;
}

uint32_t arcprof_thread_profile_arc_quota(const struct arcprof_arc_table *table)
{
    return table->head.capacity / (table->head.capacity < SPARSE_CAPACITY ? 4 : 2);
}

struct arcprof_arc *arcprof_thread_profile_next_arc(struct arcprof_arc_pass *pass)
{
    for (;;) {
        for (; pass->next != pass->end; pass->next++)
            if (__atomic_load_n(&pass->next->callee, __ATOMIC_ACQUIRE))
                return pass->next++;
        if (pass->table_index >= pass->profile->arcs.count)
            return NULL;
        struct arcprof_arc_table *table =
            arcprof_series_at(&pass->profile->arcs, pass->table_index++);
        if (table) {
            pass->next = table->slots;
            pass->end = table->slots + table->head.capacity;
        }
    }
}
