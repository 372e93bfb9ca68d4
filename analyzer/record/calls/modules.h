/* The modules that the recorded processes have loaded, and the plans for those that are counted. */
#ifndef ANALYZER_RECORD_CALLS_MODULES_H
#define ANALYZER_RECORD_CALLS_MODULES_H

#include "analyzer/record/calls/plan_cache.h"
#include "gmon/format/counters_format.h"

/* Which libraries are counted, besides those outside the system's folders. */
struct call_choice {
    bool all;
    char **names; /* ends with NULL; may itself be NULL */
};

struct call_module {
    uint32_t number;
    struct gmon_module identity; /* its path and id, as a profile has them */
    uint64_t base;               /* the link-time address of its first page */
    bool is_instrumented;        /* it counts its own calls, as with -pg */
    bool is_runtime, is_c_library;
    GHashTable *exports; /* for those two: from the name of a function to its offset */
    struct plan_file plan;
    char *refusal; /* why it has no plan, though it was chosen; or NULL */
    bool uses_counter_register;

    /* These are found out after the run. */
    enum arcprof_obstacle obstacle; /* one that cost some process calls of it */
    bool ran_uncounted;             /* a process that counted nothing may have run it */
    GHashTable *doubted;            /* offsets of functions whose counts may be wrong, unplanned */
};

struct call_modules {
    struct call_choice choice;
    bool *is_name_used; /* for each name of the choice */
    char *runtime_version;
    struct plan_cache cache;
    GPtrArray *all;      /* struct call_module, by its number less 1 */
    GHashTable *by_file; /* from the version of a file to its module */
    /* From a build id, or the path of a module without one, to a GPtrArray of modules. */
    GHashTable *by_identity;
};

/* Borrows the names of `choice`. `runtime` is the path that processes preload. */
void call_modules_init(struct call_modules *modules, struct call_choice choice,
                       const char *runtime);
void call_modules_clear(struct call_modules *modules);

/* Returns the module for a file that a process has loaded, and plans it if it is new and chosen.
 * `descriptor` is -1 for one that has no file. Returns NULL if the file cannot be read. */
struct call_module *call_modules_add(struct call_modules *modules, int descriptor, const char *path,
                                     bool is_program);

/* NULL for a number that no module has. */
static inline struct call_module *call_module_numbered(const struct call_modules *modules,
                                                       uint64_t number)
{
    return number - 1 < modules->all->len ? modules->all->pdata[number - 1] : NULL;
}

/* Returns the modules that a module of a profile is, or NULL if there are none. There are several
 * if one build lies in several files. */
const GPtrArray *call_modules_matching(const struct call_modules *modules,
                                       const struct gmon_module *recorded);

/* Whether a module of a profile is this one. */
bool call_module_is(const struct call_module *module, const struct gmon_module *recorded);

#endif
