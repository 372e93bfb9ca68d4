/* One run of `arcprof record -p`: records processes that are running already, and their children.
 *
 * Nothing is put into them. A process that has arcprof's runtime keeps a live file, which is read
 * at both ends of the recording. The others are sampled by perf events. */
#ifndef ANALYZER_RECORD_ATTACHMENT_H
#define ANALYZER_RECORD_ATTACHMENT_H

#include "analyzer/record/output.h"
#include "analyzer/record/runs.h"
#include "analyzer/record/window.h"

/* Start with all fields zero, but for the first three. */
struct attachment {
    GArray *pids; /* borrowed: pid_t. A thread's id stands for its process */
    struct record_period period;
    GPtrArray *notices; /* borrowed */

    struct record_output output;
    struct record_runs runs;
    struct record_window window;
    GArray *live_files; /* private to attachment.c */
    char *saved_path;   /* NULL until the profile has been written */
};

/* Checks the processes and `output`, which must outlive the attachment. It then waits for the delay
 * and begins to record. From here on, the signals that ask a program to end only end the recording.
 */
bool attachment_start(struct attachment *attachment, const char *output, GError **error);
void attachment_clear(struct attachment *attachment);

/* Records until the duration has passed, every process has ended or such a signal has come, and
 * then writes the profile. */
bool attachment_record(struct attachment *attachment, GError **error);

#endif
