/* A thread profile is the set of tables in which one thread records, and a THREAD block in the
 * arena. The first threads and processes of a run each get a number and profiles of their own. The
 * later ones are pooled: when one dies, its profile passes to the next with the same start
 * function, so many short threads or children take the memory of a few. Call these inside a guard.
 */
#ifndef RUNTIME_LINUX_THREAD_PROFILE_H
#define RUNTIME_LINUX_THREAD_PROFILE_H

#include "runtime/core/arcs.h"
#include "runtime/linux/store/arena.h"
#include "runtime/linux/store/modules.h"

#include <pthread.h>

enum {
    ARCPROF_MAX_TABLES = 18,
    ARCPROF_NUMBERED_PROCESSES = 256,
    ARCPROF_NUMBERED_THREADS = 256, /* in the whole run, besides the main threads */
};

/* A list of tables of one kind. A table never moves, so when one is full a larger one is added.
 * The count is stored last. */
struct arcprof_series {
    _Atomic uint32_t count;
    arcprof_ref tables[ARCPROF_MAX_TABLES];
};

struct arcprof_thread_profile {
    struct arcprof_thread_block thread; /* readers ignore the rest of the block */
    pthread_mutex_t owner;              /* held by the thread that uses it; freed by its death */
    bool has_owner_mutex;               /* if not, the profile never passes to another thread */
    struct arcprof_series arcs, frames;
    _Atomic uint32_t frame_count;
    int64_t owed_ns;       /* CPU time of its threads that its frames do not show */
    uint32_t last_process; /* the number of the process that used it last */
    /* The hook counts a known pair of addresses without asking whose they are. So only a process
     * with this plugin set (see struct arcprof_module_state) may go on with these tables. */
    uint64_t plugin_set;
};

/* What a thread profile must match for a thread to use it. */
struct arcprof_thread_key {
    uintptr_t start; /* an address in the thread's start function, or 0 */
    bool is_main;
    uint32_t number; /* from arcprof_thread_number_take() */
    struct arcprof_module_state modules;
};

/* Returns the next thread number of this process, or 0 if the thread has to be pooled. */
uint32_t arcprof_thread_number_take(bool is_main);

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

/* Stores the calling thread's present name in its profile. */
void arcprof_thread_profile_read_name(struct arcprof_thread_profile *profile);

/* Stores the present names of the numbered threads that are still running in this process. */
void arcprof_thread_profiles_read_names(void);

/* Call this in a new child, before any other function here. */
void arcprof_thread_profiles_follow_fork(void);

/* From now on no thread profile passes from one process to another, here or in later children. */
void arcprof_thread_profiles_keep_processes_apart(void);

/* An iterator over all thread profiles, for arcprof_arena_next(). */
#define ARCPROF_THREAD_PROFILES ((struct arcprof_records){.type = ARCPROF_BLOCK_THREAD})

/* Returns NULL for a table that is out of reach, or past the end. */
void *arcprof_series_at(const struct arcprof_series *series, uint32_t index);
void arcprof_series_add(struct arcprof_series *series, arcprof_ref table);

/* Adds a larger, empty table of arcs. Returns NULL if there is no memory. */
struct arcprof_arc_table *arcprof_thread_profile_grow_arcs(struct arcprof_thread_profile *profile);

/* Returns the number of arcs that a table may hold before a larger one has to be added. */
uint32_t arcprof_thread_profile_arc_quota(const struct arcprof_arc_table *table);

/* An iterator over a thread profile's arcs. Set `profile` and zero the rest. */
struct arcprof_arc_pass {
    const struct arcprof_thread_profile *profile;
    uint32_t table_index;
    struct arcprof_arc *next, *end;
};

/* Returns the next arc, or NULL after the last. One arc may come several times. */
struct arcprof_arc *arcprof_thread_profile_next_arc(struct arcprof_arc_pass *pass);

#endif
