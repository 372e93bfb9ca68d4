/* Keeps plans from one recording to the next. A plan is code that will run in the user's programs,
 * so it is kept only in a folder that nobody else can write to. */
#ifndef ANALYZER_RECORD_CALLS_PLAN_CACHE_H
#define ANALYZER_RECORD_CALLS_PLAN_CACHE_H

#include "analyzer/symbols/elf/elf_file.h"
#include "gmon/format/plan_format.h"

struct plan_file {
    int descriptor;                  /* read-only, for the processes that apply the plan */
    const struct arcprof_plan *plan; /* maps it; NULL if there is no plan */
};

struct plan_cache {
    int folder; /* -1 if it cannot be had or trusted, and plans are then kept in memory */
    bool has_grown;
};

/* Opens the cache's folder, making it if need be. */
struct plan_cache plan_cache_open(void);

/* Removes stale plans if any were added. That reads the whole folder, and so is done only once. */
void plan_cache_close(struct plan_cache *cache);

/* Takes the plan for `file` from the cache, or makes it and stores it there. `path` is the file's
 * real path. Fails as plan_make() does. */
bool plan_cache_get(struct plan_cache *cache, const struct elf_file *file, const char *path,
                    struct plan_file *plan, GError **error);
void plan_file_close(struct plan_file *plan);

#endif
