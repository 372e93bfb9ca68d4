/* Finds what keeps the preloaded runtime out of a program.
 *
 * An obstacle is the mark that the program's CPU time gets in the profile, such as
 * ARCPROF_MARK_STATIC. */
#ifndef ANALYZER_RECORD_OBSTACLE_H
#define ANALYZER_RECORD_OBSTACLE_H

#include "analyzer/record/procfs.h"
#include "gmon/format/arena_format.h"

/* The mark for unsampled time with no particular cause. */
#define RECORD_NO_OBSTACLE ARCPROF_MARK_UNSAMPLED

/* The obstacle that the file at `path` would meet if this process executed it. */
enum arcprof_mark record_obstacle_of_file(const char *path);

/* Describes an obstacle that record_obstacle_of_file() returned, and says what to do about it. The
 * text follows the program's name in a sentence. */
const char *record_obstacle_advice(enum arcprof_mark obstacle);

/* Examines the processes of one recording, and reads each executable only once. */
struct record_examiner {
    const char *runtime, *folder; /* borrowed: as given to record_environment() */
    GHashTable *files;            /* from an executable's identity to its obstacle */
};

void record_examiner_init(struct record_examiner *examiner, const char *runtime,
                          const char *folder);
void record_examiner_clear(struct record_examiner *examiner);

/* The obstacle of the process `pid`, which runs the program at `path`. */
enum arcprof_mark record_obstacle_of_process(struct record_examiner *examiner, pid_t pid,
                                             const struct procfs_ids *ids, const char *path);

#endif
