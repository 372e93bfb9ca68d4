#include "runtime/linux/store/thread_profile.h"

#include "runtime/core/block.h"
#include "runtime/linux/os/lock.h"
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/store/run_state.h"

#include <sys/syscall.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 32,
    /* Up to this capacity, tables grow fourfold and stay three quarters empty, because a collision
     * costs the hook a mispredicted branch. */
    SPARSE_CAPACITY = 8192,
    PROFILES_PER_SKIP = 16,
    KEYS_REMEMBERED = 31,
};

/* Profiles that were made by processes with a lower number than this never pass to another. */
static atomic_uint distinct_processes = ARCPROF_NUMBERED_PROCESSES;

static atomic_uint other_threads; /* this process's numbered threads, less the main one */

/* These hints keep the start of a pooled thread quick beside thousands of others. A search for a
 * free profile goes on from where the last one succeeded. After a search has failed, the next few
 * threads with that key create a profile without searching. */
static _Atomic uint64_t last_found; /* the segment in the high half, the offset in the low half */
static struct failed_search {
    atomic_uintptr_t key_hash;
    atomic_int searches_to_skip;
} failed_searches[KEYS_REMEMBERED];

void arcprof_thread_profiles_follow_fork(void)
{
    last_found = 0;
    other_threads = 0;
    for (size_t i = 0; i < KEYS_REMEMBERED; i++)
        failed_searches[i].searches_to_skip = 0;
}

uint32_t arcprof_thread_number_take(bool is_main)
{
    if (arcprof_process >= ARCPROF_NUMBERED_PROCESSES)
        return 0;
    if (is_main)
        return 1;
    if (arcprof_run->numbered_threads >= ARCPROF_NUMBERED_THREADS ||
        arcprof_run->numbered_threads++ >= ARCPROF_NUMBERED_THREADS)
        return 0;
    return 2 + other_threads++;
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

static bool matches(const struct arcprof_thread_profile *profile,
                    const struct arcprof_thread_key *key)
{
    const struct arcprof_thread_block *thread = &profile->thread;
    return thread->number == key->number && thread->start == key->start &&
           ((thread->block.flags & ARCPROF_THREAD_MAIN) != 0) == key->is_main &&
           thread->space == key->modules.layout && profile->plugin_set == key->modules.plugin_set &&
           (profile->last_process == arcprof_process || thread->process >= distinct_processes);
}

static uint16_t sandbox_flag(void)
{
    return arcprof_is_sandboxed() ? ARCPROF_THREAD_SANDBOXED : 0;
}

static bool take_over(struct arcprof_thread_profile *profile, const struct arcprof_thread_key *key)
{
    if (!matches(profile, key) || !profile->has_owner_mutex || !arcprof_run_may_use_mutexes() ||
        !arcprof_mutex_try(&profile->owner))
        return false;
    /* Its last owner may have changed the plugin set since the first look. */
    if (!matches(profile, key) || !within_reach(&profile->arcs) ||
        !within_reach(&profile->frames)) {
        arcprof_thread_profile_release(profile);
        return false;
    }
    if (profile->last_process != arcprof_process)
        profile->thread.pid = 0;
    profile->last_process = arcprof_process;
    profile->thread.block.flags |= sandbox_flag();
    return true;
}

struct arcprof_thread_profile *arcprof_thread_profile_create(const struct arcprof_thread_key *key)
{
    struct arcprof_thread_profile *profile = (void *)arcprof_arena_add_record(sizeof *profile);
    if (!profile)
        return NULL;
    struct arcprof_thread_block *thread = &profile->thread;
    thread->block.flags = (key->is_main ? ARCPROF_THREAD_MAIN : 0) | sandbox_flag();
    thread->id = ++arcprof_run->profile_count;
    thread->space = key->modules.layout;
    thread->process = profile->last_process = arcprof_process;
    thread->pid = arcprof_pid;
    thread->number = key->number;
    thread->rank = arcprof_run->rank;
    thread->start = key->start;
    thread->rate = arcprof_run->rate;
    profile->plugin_set = key->modules.plugin_set;
    if (key->number != 0 && !arcprof_is_sandboxed())
        thread->tid = (uint32_t)syscall(SYS_gettid);
    profile->has_owner_mutex = arcprof_run_may_use_mutexes();
    if (profile->has_owner_mutex) {
        arcprof_mutex_init(&profile->owner);
        arcprof_mutex_try(&profile->owner);
    }
    arcprof_block_publish(&thread->block, ARCPROF_BLOCK_THREAD);
    return profile;
}

bool arcprof_thread_profile_is_current(const struct arcprof_thread_profile *profile)
{
    struct arcprof_module_state now = arcprof_modules_state();
    return profile->thread.space == now.layout && profile->plugin_set == now.plugin_set;
}

static struct arcprof_thread_profile *find_free(struct arcprof_records *records,
                                                const struct arcprof_thread_key *key)
{
    struct arcprof_thread_profile *profile;
    while ((profile = arcprof_arena_next(records)) && !take_over(profile, key))
        continue;
    return profile;
}

struct arcprof_thread_profile *arcprof_thread_profile_reuse(const struct arcprof_thread_key *key)
{
    if (key->number != 0)
        return find_free(&ARCPROF_THREAD_PROFILES, key);
    uintptr_t hash = key->start + key->modules.layout + (uintptr_t)key->modules.plugin_set;
    struct failed_search *failed = &failed_searches[hash % KEYS_REMEMBERED];
    if (failed->key_hash == hash && failed->searches_to_skip-- > 0)
        return NULL;
    uint64_t from = last_found;
    struct arcprof_records records = {ARCPROF_BLOCK_THREAD, (uint32_t)(from >> 32), (uint32_t)from};
    struct arcprof_thread_profile *profile = find_free(&records, key);
    if (!profile && from != 0) {
        records = ARCPROF_THREAD_PROFILES;
        profile = find_free(&records, key);
    }
    if (profile)
        last_found = (uint64_t)records.segment << 32 | records.offset;
    failed->key_hash = hash;
    failed->searches_to_skip = profile ? 0 : (int)(arcprof_run->profile_count / PROFILES_PER_SKIP);
    return profile;
}

struct arcprof_thread_profile *arcprof_thread_profile_for_unknown_threads(void)
{
    struct arcprof_thread_key key = {.modules = arcprof_modules_state()};
    struct arcprof_thread_profile *profile = arcprof_thread_profile_reuse(&key);
    return profile ? profile : arcprof_thread_profile_create(&key);
}

void arcprof_thread_profile_release(struct arcprof_thread_profile *profile)
{
    if (profile->has_owner_mutex)
        pthread_mutex_unlock(&profile->owner);
}

void arcprof_thread_profile_read_name(struct arcprof_thread_profile *profile)
{
    enum { GET_NAME = 16 }; /* PR_GET_NAME */
    if (!arcprof_is_sandboxed())
        syscall(SYS_prctl, (long)GET_NAME, profile->thread.name);
}

static void read_name_from_proc(struct arcprof_thread_profile *profile)
{
    char path[64], name[sizeof profile->thread.name + 1] = "";
    struct arcprof_text text = ARCPROF_TEXT(path);
    arcprof_text_add(&text, "/proc/self/task/");
    arcprof_text_add_number(&text, profile->thread.tid);
    arcprof_text_add(&text, "/comm");
    arcprof_read_file(path, name, sizeof name);
    size_t length = arcprof_length(name);
    if (length == 0)
        return;
    name[length - 1] = '\0'; /* in place of the newline */
    arcprof_copy(profile->thread.name, name, sizeof profile->thread.name);
}

void arcprof_thread_profiles_read_names(void)
{
    if (other_threads == 0 || arcprof_is_sandboxed())
        return;
    struct arcprof_thread_profile *profile;
    for (struct arcprof_records all = ARCPROF_THREAD_PROFILES;
         (profile = arcprof_arena_next(&all));) {
        if (!profile->thread.tid || profile->last_process != arcprof_process)
            continue;
        /* The id of a dead thread may have gone to another. */
        if (arcprof_mutex_try(&profile->owner))
            arcprof_thread_profile_release(profile);
        else
            read_name_from_proc(profile);
    }
}

struct arcprof_arc_table *arcprof_thread_profile_grow_arcs(struct arcprof_thread_profile *profile)
{
    if (profile->arcs.count == ARCPROF_MAX_TABLES)
        return NULL;
    uint32_t capacity = FIRST_CAPACITY;
    for (uint32_t i = 0; i < profile->arcs.count; i++)
        capacity *= capacity < SPARSE_CAPACITY ? 4 : 2;
    /* The extra slot stays empty, and so ends the hook's search. */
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
