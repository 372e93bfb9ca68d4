/* Adds up the profiles of all recorded processes, and what the recorder saw of them from outside.
 */
#ifndef ANALYZER_RECORD_SUM_H
#define ANALYZER_RECORD_SUM_H

#include "analyzer/record/calls/service.h"
#include "analyzer/record/observed.h"

struct record_sum {
    struct gmon_merge *merge;
    GHashTable *word_sizes; /* by a program's path, since one command may run programs of both */
    GArray *pauses;         /* struct record_pause */
};

void record_sum_init(struct record_sum *sum);

/* `path` names the run in the error. */
bool record_sum_add(struct record_sum *sum, const struct gmon_profile *run, const char *path,
                    GError **error);

/* What is known of the processes besides their runtimes' profiles. */
struct record_findings {
    GPtrArray *processes; /* these two are as for record_add_unsampled() */
    uint64_t total_ns;
    double stolen_share; /* of the machine's busy time meanwhile */
    struct observations *observations;
    uint32_t rate;                    /* of the samples from outside */
    const struct call_service *calls; /* may be NULL */
};

/* Clears `sum` and returns its profile, which the caller owns, with the findings added to it.
 *
 * Its executable is the program that the user most likely wants to see: one built with -pg if there
 * is any, else one that was sampled, and among equals the one that took the most CPU time. */
struct gmon_profile *record_sum_finish(struct record_sum *sum,
                                       const struct record_findings *findings, GPtrArray *notices);

#endif
