/* Where the profile goes. That is settled at start, since the program may change its directory and
 * its environment. */
#ifndef RUNTIME_LINUX_PATHS_H
#define RUNTIME_LINUX_PATHS_H

#include "runtime/linux/system.h"

/* A variable's value; NULL if it is empty, or if the program is set-id. */
const char *arcprof_setting(const char *name);

void arcprof_paths_init(void);

/* Adds `path` to `text`, made absolute as of the start of the program. */
void arcprof_paths_add_absolute(struct arcprof_text *text, const char *path);

/* Whether the path holds the process id, so that a forked child needs a profile of its own. */
bool arcprof_paths_per_process(void);

/* Works out the path of a run that begins now. */
void arcprof_paths_choose_output(uint64_t start_ns);
const char *arcprof_paths_output(void);

#endif
