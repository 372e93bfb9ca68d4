#include "runtime/linux/ledger.h"

#include "runtime/core/block.h"
#include "runtime/linux/lock.h"
#include "runtime/linux/modules.h"
#include "runtime/linux/run.h"
#include "runtime/linux/timers.h"

#include <unistd.h>

enum {
    /* The first processes of a run keep their ledgers, so that reports can tell them apart. */
    DISTINCT_PROCESSES = 8,
    FIRST_CAPACITY = 128,
    /* Up to here a table grows fast and stays sparse: a collision costs a mispredicted branch. */
    SPARSE_CAPACITY = 8192,
    LEDGERS_PER_SKIP = 16,
    KINDS_REMEMBERED = 31,
};

static atomic_uint distinct_processes = DISTINCT_PROCESSES;

/* Hints that keep the start of a thread quick beside thousands of others. A search goes on from the
 * last find. After one that fails, the next few threads of that kind make a ledger without one. */
static _Atomic uint64_t last_found; /* the segment, then the offset */
static struct shortage {
    atomic_uintptr_t start;
    atomic_int searches_to_skip;
} shortages[KINDS_REMEMBERED];

void arcprof_ledgers_follow_fork(void)
{
    last_found = 0;
    for (size_t i = 0; i < KINDS_REMEMBERED; i++)
        shortages[i].searches_to_skip = 0;
}

void arcprof_ledgers_keep_processes_apart(void)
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

static bool is_of_kind(const struct arcprof_ledger *ledger, const struct arcprof_thread_block *kind)
{
    const struct arcprof_thread_block *thread = &ledger->thread;
    return thread->start == kind->start && thread->block.flags == kind->block.flags &&
           thread->space == kind->space &&
           (ledger->last_process == kind->process || thread->process >= distinct_processes);
}

/* The hook counts a known pair of addresses without asking whose they are. So a ledger is safe
 * to go on with only if we have the same plugins at those addresses. */
static bool has_only_our_plugins(const struct arcprof_ledger *ledger)
{
    for (uint32_t i = 0; i < ledger->plugin_count; i++)
        if (i == ARCPROF_MAX_PLUGINS ||
            !arcprof_modules_confirm(ledger->plugins[i], ledger->thread.space))
            return false;
    return true;
}

static bool take_over(struct arcprof_ledger *ledger, const struct arcprof_thread_block *kind)
{
    if (!arcprof_mutex_try(&ledger->owner))
        return false;
    bool is_ours = ledger->last_process == kind->process;
    uint32_t exposures = arcprof_modules_exposures();
    bool is_checked = is_ours && ledger->exposures == exposures;
    if (!within_reach(&ledger->arcs) || !within_reach(&ledger->frames) ||
        (!is_checked && !has_only_our_plugins(ledger))) {
        arcprof_ledger_release(ledger);
        return false;
    }
    if (!is_ours)
        ledger->thread.pid = 0;
    ledger->last_process = kind->process;
    ledger->exposures = exposures;
    return true;
}

static struct arcprof_ledger *create(const struct arcprof_thread_block *kind)
{
    struct arcprof_ledger *ledger = (void *)arcprof_arena_add_record(sizeof *ledger);
    if (!ledger)
        return NULL;
    struct arcprof_thread_block *thread = &ledger->thread;
    thread->block.flags = kind->block.flags;
    thread->id = ++arcprof_run->ledger_count;
    thread->space = kind->space;
    thread->process = ledger->last_process = kind->process;
    thread->pid = (uint32_t)getpid();
    thread->start = kind->start;
    thread->rate = arcprof_rates.weight_per_second;
    ledger->exposures = arcprof_modules_exposures();
    arcprof_mutex_init(&ledger->owner);
    arcprof_mutex_try(&ledger->owner);
    arcprof_block_publish(&thread->block, ARCPROF_BLOCK_THREAD);
    return ledger;
}

bool arcprof_ledger_is_current(const struct arcprof_ledger *ledger)
{
    return ledger->thread.space == arcprof_modules_space() &&
           (ledger->plugin_count == 0 || ledger->exposures == arcprof_modules_exposures());
}

bool arcprof_ledger_has_plugin(const struct arcprof_ledger *ledger, uintptr_t plugin)
{
    for (uint32_t i = 0; plugin && i < ledger->plugin_count; i++)
        if (i == ARCPROF_MAX_PLUGINS || ledger->plugins[i] == plugin)
            return true;
    return !plugin;
}

static struct arcprof_ledger *find_free(struct arcprof_records *records,
                                        const struct arcprof_thread_block *kind, uintptr_t plugin)
{
    struct arcprof_ledger *ledger;
    while ((ledger = arcprof_arena_next(records)))
        if (is_of_kind(ledger, kind) && arcprof_ledger_has_plugin(ledger, plugin) &&
            take_over(ledger, kind))
            break;
    return ledger;
}

static struct arcprof_ledger *find_next_free(const struct arcprof_thread_block *kind)
{
    struct shortage *shortage = &shortages[kind->start % KINDS_REMEMBERED];
    if (shortage->start == kind->start && shortage->searches_to_skip-- > 0)
        return NULL;
    uint64_t from = last_found;
    struct arcprof_records records = {ARCPROF_BLOCK_THREAD, (uint32_t)(from >> 32), (uint32_t)from};
    struct arcprof_ledger *ledger = find_free(&records, kind, 0);
    if (!ledger && from != 0) {
        records = ARCPROF_LEDGERS;
        ledger = find_free(&records, kind, 0);
    }
    if (ledger)
        last_found = (uint64_t)records.segment << 32 | records.offset;
    shortage->start = (uintptr_t)kind->start;
    shortage->searches_to_skip = ledger ? 0 : (int)(arcprof_run->ledger_count / LEDGERS_PER_SKIP);
    return ledger;
}

struct arcprof_ledger *arcprof_ledger_acquire(uintptr_t start, bool is_main)
{
    struct arcprof_thread_block kind = {.block.flags = is_main ? ARCPROF_THREAD_MAIN : 0,
                                        .space = arcprof_modules_space(),
                                        .process = arcprof_process,
                                        .start = start};
    struct arcprof_ledger *ledger = find_next_free(&kind);
    return ledger ? ledger : create(&kind);
}

/* Without the trade, each child that loads a plugin would leave a ledger that no later child could
 * start with. Each trade is for a ledger with more plugins, so trading ends. */
struct arcprof_ledger *arcprof_ledger_add_plugin(struct arcprof_ledger *ledger, uintptr_t plugin)
{
    if (arcprof_ledger_has_plugin(ledger, plugin))
        return ledger;
    struct arcprof_thread_block kind = ledger->thread;
    kind.process = arcprof_process;
    struct arcprof_ledger *other = find_free(&ARCPROF_LEDGERS, &kind, plugin);
    if (other && other->plugin_count > ledger->plugin_count) {
        arcprof_ledger_release(ledger);
        return other;
    }
    if (other)
        arcprof_ledger_release(other);
    if (ledger->plugin_count < ARCPROF_MAX_PLUGINS)
        ledger->plugins[ledger->plugin_count] = plugin;
    ledger->plugin_count++;
    ledger->exposures = arcprof_modules_exposures();
    return ledger;
}

void arcprof_ledger_release(struct arcprof_ledger *ledger)
{
    pthread_mutex_unlock(&ledger->owner);
}

struct arcprof_arc_table *arcprof_ledger_grow_arcs(struct arcprof_ledger *ledger)
{
    if (ledger->arcs.count == ARCPROF_MAX_TABLES)
        return NULL;
    uint32_t capacity = FIRST_CAPACITY;
    for (uint32_t i = 0; i < ledger->arcs.count; i++)
        capacity *= capacity < SPARSE_CAPACITY ? 4 : 2;
    /* One slot more, which stays empty, ends the hook's search. */
    struct arcprof_arc_table *table;
    arcprof_ref ref =
        arcprof_arena_add_table(sizeof *table + ((size_t)capacity + 1) * sizeof table->slots[0]);
    if (!ref)
        return NULL;
    table = arcprof_arena_at(ref);
    arcprof_arcs_init(table, capacity, 0, ledger->thread.id);
    table->head.first = (capacity - 1) * (uint32_t)sizeof table->slots[0];
    arcprof_series_add(&ledger->arcs, ref);
    return table;
}

uint32_t arcprof_ledger_arc_quota(const struct arcprof_arc_table *table)
{
    return table->head.capacity / (table->head.capacity < SPARSE_CAPACITY ? 4 : 2);
}

struct arcprof_arc *arcprof_ledger_next_arc(struct arcprof_arc_pass *pass)
{
    for (;;) {
        for (; pass->next != pass->end; pass->next++)
            if (__atomic_load_n(&pass->next->callee, __ATOMIC_ACQUIRE))
                return pass->next++;
        if (pass->table_index >= pass->ledger->arcs.count)
            return NULL;
        struct arcprof_arc_table *table =
            arcprof_series_at(&pass->ledger->arcs, pass->table_index++);
        if (table) {
            pass->next = table->slots;
            pass->end = table->slots + table->head.capacity;
        }
    }
}
