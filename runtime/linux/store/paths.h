/* Works out where the profile goes, and creates files with unique names. The settings are read at
 * start, since the program may change its directory and its environment. */
#ifndef RUNTIME_LINUX_PATHS_H
#define RUNTIME_LINUX_PATHS_H

#include "runtime/linux/os/text.h"

#include <sys/types.h>

/* Reads the settings, the current directory and the MPI rank. */
void arcprof_paths_init(void);

/* Returns the process's MPI rank plus 1, or 0 if no MPI launcher started it. */
uint32_t arcprof_paths_rank(void);

/* Adds `path` to `text`, made absolute from the directory that the program started in. */
void arcprof_paths_add_absolute(struct arcprof_text *text, const char *path);

/* Works out the output path of a run that begins now. The next four functions describe it. */
void arcprof_paths_choose_output(uint64_t start_ns);
const char *arcprof_paths_output(void);

/* True if the path holds the process id, so that a forked child needs a profile of its own. */
bool arcprof_paths_per_process(void);

/* True if the path has %u, so that no file can have had its name before the run. */
bool arcprof_paths_is_unique(void);

/* True if the path has %l, which keeps the live file as the final profile. */
bool arcprof_paths_keeps_live_file(void);

/* True if `path` is a device, a pipe or the like, which must be written and never replaced. */
bool arcprof_path_is_special(const char *path);

/* Makes a file of this name, or fails with errno set: EEXIST if there is one. */
typedef bool arcprof_path_claimer(const char *path, void *context);

/* Calls `claim` on NAME.PID + suffix, and while that exists on NAME.PID.N + suffix: exec() keeps a
 * pid, and containers repeat them. `name` holds NAME, and afterwards the whole path. */
bool arcprof_path_claim(struct arcprof_text *name, uint64_t pid, const char *suffix,
                        arcprof_path_claimer *claim, void *context);

/* Does the same to create an empty file, with this process's id. Returns its descriptor, or -1. */
int arcprof_path_create(struct arcprof_text *name, const char *suffix, mode_t mode);

/* Creates such a file in /dev/shm, for when the output's own file system will not do. `name` starts
 * empty and has room for ARCPROF_MEMORY_PATH_SIZE bytes. */
enum { ARCPROF_MEMORY_PATH_SIZE = 64 };
int arcprof_path_create_in_memory(struct arcprof_text *name, const char *suffix);

#endif
