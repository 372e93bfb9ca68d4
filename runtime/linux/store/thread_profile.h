/* A thread profile is one thread's set of tables. When the thread dies the thread profile passes to
 * the next of its kind, so many short threads or children take the memory of a few. Call these
 * inside a guard. */
#ifndef RUNTIME_LINUX_THREAD_PROFILE_H
#define RUNTIME_LINUX_THREAD_PROFILE_H

#include "runtime/core/arcs.h"
#include "runtime/linux/store/arena.h"
#include "runtime/linux/store/modules.h"

#include <pthread.h>

enum { ARCPROF_MAX_TABLES = 18 };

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
    /* The hook counts a known pair of addresses without asking whose they are. So only a process
     * with this plugin set (see struct arcprof_module_state) may go on with these tables. */
    uint64_t plugin_set;
};

/* What a thread profile must match for a thread to use it. */
struct arcprof_thread_key {
    uintptr_t start; /* an address in the thread's start function, or 0 */
    bool is_main;
    struct arcprof_module_state modules;
};

/* These return a profile that belongs to the calling thread until it dies or releases it. The first
 * returns NULL if no free profile matches, and the second if there is no memory. */
struct arcprof_thread_profile *arcprof_thread_profile_reuse(const struct arcprof_thread_key *key);
struct arcprof_thread_profile *arcprof_thread_profile_create(const struct arcprof_thread_key *key);
void arcprof_thread_profile_release(struct arcprof_thread_profile *profile);

/* Reuses or creates a pooled profile, for time that belongs to no known thread. The caller releases
 * it. Returns NULL if there is no memory. */
struct arcprof_thread_profile *arcprof_thread_profile_for_unknown_threads(void);

/* True if the profile matches this process's modules as they are now. This needs no guard. */
bool arcprof_thread_profile_is_current(const struct arcprof_thread_profile *profile);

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
