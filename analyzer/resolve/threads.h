/* Names the threads and processes of a profile, and tells how they spent their time. */
#ifndef ANALYZER_RESOLVE_THREADS_H
#define ANALYZER_RESOLVE_THREADS_H

#include "analyzer/resolve/profile.h"

/* Sets the profile's `threads`, `thread_count` and `process_count`. */
void resolve_threads(struct resolved_profile *profile);

/* One kind of wait in one function. */
struct wait_site {
    const char *function; /* the innermost in the program's own code; NULL if there is none */
    enum arcprof_mark kind;
    double seconds;
};

/* Where the threads that are true in `threads` were blocked for longest, whatever the metric. */
struct wait_site find_longest_wait(const struct resolved_profile *profile, const bool *threads);

#endif
