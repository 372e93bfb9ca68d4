/* Reads the profiles that the runtimes have made, and leaves out what came before the recording. */
#ifndef ANALYZER_RECORD_RUNS_H
#define ANALYZER_RECORD_RUNS_H

#include "analyzer/record/calls/service.h"
#include "analyzer/record/folder.h"
#include "gmon/model/profile.h"

/* Set the first two fields and zero the rest. */
struct record_runs {
    struct call_service *calls; /* borrowed; NULL unless calls are counted by changing code */
    GPtrArray *notices;         /* borrowed; a file that cannot be read gives one */
    bool has_failed;            /* some file could not be used */
    GHashTable *baselines;
    uint64_t arc_count; /* of the runs so far */
};

void record_runs_clear(struct record_runs *runs);

/* Notes what a run has recorded so far, so that record_runs_read() leaves it out. */
void record_runs_skip_past(struct record_runs *runs, const struct record_run_files *files);

/* Returns the run's profile with its counted calls, or NULL if there is none. The caller owns it.
 * The service must have been stopped. */
struct gmon_profile *record_runs_read(struct record_runs *runs,
                                      const struct record_run_files *files);

static inline const char *record_run_path(const struct record_run_files *files)
{
    return files->live ? files->live : files->finished;
}

#endif
