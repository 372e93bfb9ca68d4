/* Perf events that sample threads of other processes, and the ring buffer of each CPU that they
 * write into. A thread's events pass to the threads and processes that it starts. All of them end
 * when their descriptors are closed, so they leave no trace. */
#ifndef ANALYZER_RECORD_OUTSIDE_PERF_EVENTS_H
#define ANALYZER_RECORD_OUTSIDE_PERF_EVENTS_H

#include "analyzer/record/outside/perf_records.h"

struct perf_events {
    uint64_t period_ns;
    bool sees_kernel;
    gint64 drain_interval_us; /* draining this often keeps the rings from filling up */

    struct perf_event_attr attributes;
    size_t ring_size;
    GArray *rings, *events; /* private to perf_events.c */
    guint events_after_sweep;
    GHashTable *owners; /* from an event's id to the tid that it was opened on */
    GArray *pending;    /* scratch space */
    uint64_t *whole_record;
};

/* Makes the rings, for about `rate` samples in each second of CPU time. If the kernel refuses, it
 * returns NULL, and the error says which setting to change. */
struct perf_events *perf_events_new(unsigned rate, GError **error);
void perf_events_free(struct perf_events *events);

/* Starts to sample a thread, or returns false with errno set. A `tid` of 0 stands for the next
 * program that a child of the recorder executes. */
bool perf_events_open(struct perf_events *events, pid_t tid);

/* A number that is the same for all the events that one call of perf_events_open() led to. */
pid_t perf_events_owner(const struct perf_events *events, uint64_t event_id);

typedef void perf_record_visitor(void *context, const struct perf_record *record);

/* Visits the new records of all rings in the order of their times. */
void perf_events_drain(struct perf_events *events, perf_record_visitor *visit, void *context);

#endif
