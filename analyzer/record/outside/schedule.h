/* Decides when the threads are looked at, so that watching takes a small part of one CPU. */
#ifndef ANALYZER_RECORD_OUTSIDE_SCHEDULE_H
#define ANALYZER_RECORD_OUTSIDE_SCHEDULE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Times are on the monotonic clock. */
struct schedule {
    int64_t start_ns, last_ns, next_ns; /* of the polls */
    int64_t interval_ns;                /* between them at present, on average */
    int64_t cost_ns;                    /* the CPU time that one usually takes */
    GRand *random;
};

void schedule_init(struct schedule *schedule, int64_t now_ns);
void schedule_clear(struct schedule *schedule);

/* Sets the time of the next poll, after one at `now_ns` that took `cost_ns` of CPU time. */
void schedule_next(struct schedule *schedule, int64_t now_ns, int64_t cost_ns, guint thread_count);

/* How long a thread that has been blocked for `blocked_ns` may go without a look. It is 0 unless
 * there are too many threads to look at in each poll. */
int64_t schedule_rest_ns(const struct schedule *schedule, int64_t blocked_ns, guint thread_count);

#endif
