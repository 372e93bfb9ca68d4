/* The time for which processes are recorded, whether the recorder started them or attached to them.
 * While a window is open the recorder measures them from outside. Closing it makes the profile. */
#ifndef ANALYZER_RECORD_WINDOW_H
#define ANALYZER_RECORD_WINDOW_H

#include "analyzer/record/outside/observer.h"
#include "analyzer/record/stolen_time.h"
#include "analyzer/record/sum.h"

/* --delay and --duration. 0 means from the start, and to the end. */
struct record_period {
    gint64 delay_us, duration_us;
};

/* Start with all fields zero. */
struct record_window {
    struct record_monitor monitor; /* the caller sets it up before it opens the window */
    struct observer *observer;     /* NULL until the window is opened */
    uint32_t rate;
    gint64 duration_us;
    bool skips_past;
    struct machine_ticks ticks_at_start;
    gint64 start_us, end_us; /* on the monotonic clock; the end is G_MAXINT64 if it has none */
    uint64_t start_ns;       /* since 1970 */
    uint64_t birth_ns;       /* the caller sets it: when the oldest process started, since 1970 */
};

enum { RECORD_HIGHEST_RATE = 10000 };

/* The samples a second that ARCPROF_HZ asks for, or `otherwise`. */
uint32_t record_wanted_rate(uint32_t otherwise);

/* Lets the recorder keep descriptors for many threads, plans and runs. Call it only once the
 * command has been started, which must not inherit the higher limit. */
void record_raise_descriptor_limit(void);

/* Prepares the window, which then needs one of the two calls that begin it. */
void record_window_open(struct record_window *window, struct observer_options options,
                        gint64 duration_us);
void record_window_clear(struct record_window *window);

/* Begins the window: for processes that are about to start, or for those that are running already,
 * whose past it leaves out. */
void record_window_begin(struct record_window *window);
void record_window_skip_past(struct record_window *window);

/* Does the work that is due, and returns when it should next be called. */
gint64 record_window_poll(struct record_window *window);

/* Ends the window. The runs should be read at once, so that they end at the same moment. */
struct record_findings record_window_close(struct record_window *window);

/* Gives the sum of a closed window its times, and stores its names. */
void record_window_finish_profile(const struct record_window *window, struct gmon_profile *sum,
                                  const struct record_findings *findings, GPtrArray *notices);

#endif
