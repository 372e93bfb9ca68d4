/* Finds the place in the program at which some threads waited for longest. */
#ifndef ANALYZER_RESOLVE_WAIT_SITE_H
#define ANALYZER_RESOLVE_WAIT_SITE_H

#include "analyzer/resolve/profile.h"

/* One kind of wait in one function. */
struct wait_site {
    const char *function; /* the innermost in the program's own code; NULL if there is none */
    enum arcprof_mark kind;
    double seconds;
};

/* Where the threads that are true in `threads` were blocked for longest, whatever the metric. */
struct wait_site find_longest_wait(const struct resolved_profile *profile, const bool *threads);

#endif
