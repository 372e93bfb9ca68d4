/* A thread profile is one thread's set of tables. When the thread dies the thread profile passes to
 * the next of its kind, so many short threads or children take the memory of a few. Call these
 * inside a guard. */
#ifndef RUNTIME_LINUX_LEDGER_H
#define RUNTIME_LINUX_LEDGER_H

#include "runtime/core/arcs.h"
#include "runtime/linux/store/arena.h"

#include <pthread.h>

enum { ARCPROF_MAX_TABLES = 18, ARCPROF_MAX_PLUGINS = 16 };

/* Tables never move, so each series grows by a larger one. The count is stored last. */
struct arcprof_series {
    _Atomic uint32_t count;
    arcprof_ref tables[ARCPROF_MAX_TABLES];
};

struct arcprof_thread_profile {
    struct arcprof_thread_block thread; /* readers ignore the rest of the block */
    pthread_mutex_t owner;
    struct arcprof_series arcs, frames;
    _Atomic uint32_t frame_count;
    int64_t owed_ns; /* CPU time of its threads that its frames do not show */
    uint32_t last_process;
    uint32_t exposures; /* arcprof_modules_exposures() when its plugins were last checked */
    /* The starts of the plugins (see arcprof_modules_plugin) in its arcs. The count may pass the
     * array's length. */
    uint32_t plugin_count;
    uintptr_t plugins[ARCPROF_MAX_PLUGINS];
};

/* A thread profile for a thread that starts in the function at `start`; NULL if there is no memory.
 * It is the calling thread's until that dies or releases it. */
struct arcprof_thread_profile *arcprof_thread_profile_acquire(uintptr_t start, bool is_main);
void arcprof_thread_profile_release(struct arcprof_thread_profile *profile);

/* False once the addresses in the thread profile may mean something else. Needs no guard. */
bool arcprof_thread_profile_is_current(const struct arcprof_thread_profile *profile);

/* Whether the thread profile may take arcs of `plugin`, which may be 0 for none. Needs no guard. */
bool arcprof_thread_profile_has_plugin(const struct arcprof_thread_profile *profile,
                                       uintptr_t plugin);

/* Returns a thread profile that may: this one, or a free one like it that it has been traded for.
 */
struct arcprof_thread_profile *
arcprof_thread_profile_add_plugin(struct arcprof_thread_profile *profile, uintptr_t plugin);

/* Call it in a new child, before any other. */
void arcprof_thread_profiles_follow_fork(void);
/* From now on no thread profile passes from one process to another, here or in later children. */
void arcprof_thread_profiles_keep_processes_apart(void);

/* Starts a pass over all thread profiles. */
#define ARCPROF_THREAD_PROFILES ((struct arcprof_records){.type = ARCPROF_BLOCK_THREAD})

/* NULL for a table that is out of reach, or past the end. */
void *arcprof_series_at(const struct arcprof_series *series, uint32_t index);
void arcprof_series_add(struct arcprof_series *series, arcprof_ref table);

/* Adds a larger, empty table of arcs. NULL if there is no memory. */
struct arcprof_arc_table *arcprof_thread_profile_grow_arcs(struct arcprof_thread_profile *profile);

/* The number of arcs that a table takes before a larger one is due. */
uint32_t arcprof_thread_profile_arc_quota(const struct arcprof_arc_table *table);

/* A pass over a thread profile's arcs. Start with all but `thread profile` zero. */
struct arcprof_arc_pass {
    const struct arcprof_thread_profile *profile;
    uint32_t table_index;
    struct arcprof_arc *next, *end;
};

struct arcprof_arc *arcprof_thread_profile_next_arc(struct arcprof_arc_pass *pass);

#endif
