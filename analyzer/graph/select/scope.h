/* The threads and modules that --thread, --process and --module name. */
#ifndef ANALYZER_GRAPH_SELECT_SCOPE_H
#define ANALYZER_GRAPH_SELECT_SCOPE_H

#include "analyzer/resolve/profile.h"

struct scope {
    bool *threads, *modules; /* by index; NULL if all are named */
    uint32_t module_count;
};

/* Each list holds names or numbers as typed, and may be NULL. Fails if one of them matches nothing.
 * Clear the scope after a failure too. */
bool scope_init(struct scope *scope, const struct resolved_profile *profile,
                const GPtrArray *threads, const GPtrArray *processes, const GPtrArray *modules,
                GError **error);
void scope_clear(struct scope *scope);
typedef struct scope Scope; /* for g_auto */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scope, scope_clear)

/* Sets `error` to say that the long option `option` needs a profile that records threads, and how
 * to get one. Returns false. */
bool fail_without_threads(const struct resolved_profile *profile, const char *option,
                          GError **error);

/* Data of no recorded thread is in the scope only if all threads are. */
static inline bool scope_has_thread(const struct scope *scope, uint32_t thread)
{
    return !scope->threads || (thread != GMON_NONE && scope->threads[thread]);
}

static inline bool scope_has_module(const struct scope *scope, uint32_t module)
{
    return !scope->modules || (module < scope->module_count && scope->modules[module]);
}

#endif
