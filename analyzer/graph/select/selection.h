/* The part of a resolved profile that a report is about, with its own totals.
 *
 * --thread, --process and --module each keep the samples that were taken, and the calls that
 * arrived, in what they name. The profiler's own time is left out, so that shares are of the
 * program's own time. */
#ifndef ANALYZER_GRAPH_SELECT_SELECTION_H
#define ANALYZER_GRAPH_SELECT_SELECTION_H

#include "analyzer/graph/select/totals.h"

/* All zero selects everything but the profiler. */
struct selection_options {
    GPtrArray *threads, *processes, *modules; /* names or numbers as typed; NULL selects all */
    bool
        unused; /* -z: the executable's idle functions are listed, and the profiler's time counts */
};

struct selection {
    const struct resolved_profile *profile;
    /* An array that the selection leaves whole is the profile's own. Frames that lead to no
     * selected sample remain, and may refer to idle functions. */
    struct profile_tables tables;
    bool has_executable; /* --module has not left the executable out */
    struct totals totals;
};

/* Borrows `profile`. Fails if a name matches no thread, process or module. */
struct selection *selection_new(const struct resolved_profile *profile,
                                const struct selection_options *options, GError **error);
void selection_free(struct selection *selection);
typedef struct selection Selection; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* Returns a new array that tells, for each frame, whether a sample of `tables` ends in or below it.
 */
bool *find_sampled_frames(const struct profile_tables *tables);

#endif
