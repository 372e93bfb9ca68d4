/* One run of `arcprof record COMMAND`, from the checks before it starts to the saved profile.
 *
 * Call record_prepare(), then record_job_fork() on `job`. The recorder process goes on with
 * record_start(), record_wait() and record_finish(). Both processes end with record_clear(). */
#ifndef ANALYZER_RECORD_RECORDING_H
#define ANALYZER_RECORD_RECORDING_H

#include "analyzer/record/job.h"
#include "analyzer/record/output.h"
#include "analyzer/record/runs.h"
#include "analyzer/record/window.h"

/* Start with all fields zero, but for the first three. */
struct recording {
    const struct call_choice *calls; /* borrowed; NULL unless calls are counted by changing code */
    struct record_period period;
    GPtrArray *notices; /* borrowed */

    struct call_service *call_service;
    char **command; /* borrowed */
    char *program;  /* the file that command[0] names */
    char *runtime;  /* the path of libarcprof.so */
    struct record_output output;
    struct record_job job;
    struct record_folder folder;
    struct record_runs runs;
    struct record_window window;
    gint64 opening_us; /* when the window is to open, on the monotonic clock */
    gint64 next_room_check_us;
    bool is_finished; /* record_finish() has been called */
    bool abandoned;   /* some processes were still running when the wait ended */
    char *saved_path; /* NULL until the profile has been written */
};

/* Finds the command and the runtime, and checks that `output` can be written. Both arguments must
 * outlive the recording. */
bool record_prepare(struct recording *recording, char **command, const char *output,
                    GError **error);
void record_clear(struct recording *recording);

/* Makes the temporary folder and starts the command. A notice says if it cannot be sampled. */
bool record_start(struct recording *recording, GError **error);

enum record_event {
    RECORD_ENDED,      /* every process has, or the user has asked not to wait for the rest */
    RECORD_BACKGROUND, /* the command has ended and has left others running; returned once */
    RECORD_TIME_IS_UP, /* the duration has passed, so call record_finish() */
};

/* Records until something happens. Call it again after anything but RECORD_ENDED. */
enum record_event record_wait(struct recording *recording);

/* Adds up the profiles of all processes and writes the sum, with its names. If it cannot be
 * written, the temporary folder is kept, and a notice says where it is. It also fails, with
 * `saved_path` set, if a full disk has cost the profile some of its data. */
bool record_finish(struct recording *recording, GError **error);

#endif
