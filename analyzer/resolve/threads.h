/* Names the threads and processes of a profile, and tells how they spent their time. */
#ifndef ANALYZER_RESOLVE_THREADS_H
#define ANALYZER_RESOLVE_THREADS_H

#include "analyzer/resolve/profile.h"

/* Sets the profile's `threads`, `thread_count` and `process_count`. */
void resolve_threads(struct resolved_profile *profile);

#endif
