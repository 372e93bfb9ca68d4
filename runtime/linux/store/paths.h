/* Where the profile goes. That is settled at start, since the program may change its directory and
 * its environment. */
#ifndef RUNTIME_LINUX_PATHS_H
#define RUNTIME_LINUX_PATHS_H

#include "runtime/linux/os/text.h"

#include <sys/types.h>

void arcprof_paths_init(void);

/* Adds `path` to `text`, made absolute as of the start of the program. */
void arcprof_paths_add_absolute(struct arcprof_text *text, const char *path);

/* Whether the path holds the process id, so that a forked child needs a profile of its own. */
bool arcprof_paths_per_process(void);

/* Whether it asks for the live file to stay as the profile, which spares exit the writing. */
bool arcprof_paths_keeps_live_file(void);
/* Works out the path of a run that begins now. */
void arcprof_paths_choose_output(uint64_t start_ns);
const char *arcprof_paths_output(void);

/* Whether `path` is a device, a pipe or the like, which must be written and never replaced. */
bool arcprof_path_is_special(const char *path);

/* Makes a file of this name, or fails with errno set: EEXIST if there is one. */
typedef bool arcprof_path_claimer(const char *path, void *context);

/* Claims NAME.PID + suffix or else NAME.PID.N + suffix, since exec() keeps a pid and containers
 * repeat them. `name` holds NAME, and afterwards the whole path. */
bool arcprof_path_claim(struct arcprof_text *name, uint64_t pid, const char *suffix,
                        arcprof_path_claimer *claim, void *context);

/* The same for a new, empty file with this process's id. Returns its descriptor, or -1. */
int arcprof_path_create(struct arcprof_text *name, const char *suffix, mode_t mode);

#endif
