/* One run of `arcprof record`, from the checks before the command starts to the saved profile.
 *
 * Call record_prepare(), then record_job_fork() on `job`. The recorder process goes on with
 * record_start(), record_wait() and record_finish(). Both processes end with record_clear(). */
#ifndef ANALYZER_RECORD_RECORDING_H
#define ANALYZER_RECORD_RECORDING_H

#include "analyzer/record/calls/service.h"
#include "analyzer/record/folder.h"
#include "analyzer/record/job.h"
#include "analyzer/record/output.h"

/* Start with all fields zero, but for `calls`. */
struct recording {
    const struct call_choice *calls; /* borrowed; NULL unless calls are counted by changing code */
    struct call_service *call_service;
    char **command; /* borrowed */
    char *program;  /* the file that command[0] names */
    char *runtime;  /* the path of libarcprof.so */
    struct record_output output;
    struct record_job job;
    struct record_folder folder;
    struct record_monitor monitor;
    uint64_t start_ns; /* since 1970 */
    bool abandoned;    /* some processes were still running when the wait ended */
    char *saved_path;  /* NULL until the profile has been written */
};

/* Finds the command and the runtime, and checks that `output` can be written. Both arguments must
 * outlive the recording. A notice says if the command cannot load the runtime. */
bool record_prepare(struct recording *recording, char **command, const char *output,
                    GPtrArray *notices, GError **error);
void record_clear(struct recording *recording);

/* Makes the temporary folder and starts the command. */
bool record_start(struct recording *recording, GError **error);

/* Waits for all processes, and returns true. It returns false once, to be called again, if the
 * command has ended and has left others running. */
bool record_wait(struct recording *recording);

/* Adds up the profiles of all processes and writes the sum, with its names. If it cannot be
 * written, the temporary folder is kept, and a notice says where it is. It also fails, with
 * `saved_path` set, if a full disk has cost the profile some of its data. */
bool record_finish(struct recording *recording, GPtrArray *notices, GError **error);

#endif
