/* Answers the recorded processes when they ask for plans and hand over their counters. A thread of
 * its own does that, so that planning a large module does not hold up the recorder's signals. */
#ifndef ANALYZER_RECORD_CALLS_SERVICE_H
#define ANALYZER_RECORD_CALLS_SERVICE_H

#include "analyzer/record/calls/counters.h"
#include "analyzer/record/calls/modules.h"

/* Only the service's thread may touch `modules` while it runs, and it changes `runs` under `lock`.
 */
struct call_service {
    int socket;
    GThread *thread;
    GMutex lock;
    struct call_modules modules;
    GHashTable *runs;  /* struct run_counters, by the file name of the run's profile */
    GPtrArray *unread; /* borrows those of them that may still change */
};

/* Makes the socket in `folder`, where requests wait until the service starts. `runtime` is the path
 * that processes preload. Returns NULL on failure. */
struct call_service *call_service_new(const char *folder, struct call_choice choice,
                                      const char *runtime, GError **error);
void call_service_free(struct call_service *service);

/* Start it after forking the command. Stopping reads the counters of every run. */
void call_service_start(struct call_service *service);
void call_service_stop(struct call_service *service);

/* The counters of the run that a profile or a live file belongs to, or NULL. */
const struct run_counters *call_service_run(const struct call_service *service, const char *path);

/* A copy of those counters as they are now, which the caller frees. The service may be running. */
struct run_counters *call_service_copy_run(struct call_service *service, const char *path);

#endif
