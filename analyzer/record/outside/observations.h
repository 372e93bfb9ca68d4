/* What the recorder has seen of threads from outside: a profile whose weights are nanoseconds. */
#ifndef ANALYZER_RECORD_OUTSIDE_OBSERVATIONS_H
#define ANALYZER_RECORD_OUTSIDE_OBSERVATIONS_H

#include "analyzer/record/outside/unwinder.h"

/* The profile's thread has the ids that the recorder sees. A thread's `program` is GMON_NONE if the
 * kernel hides it. */
struct observed_thread {
    uint32_t inner_pid, inner_tid; /* the ids that the thread itself sees */
    bool has_events;               /* perf events sampled it */
};

struct observations {
    struct gmon_profile *profile;
    GArray *threads; /* struct observed_thread, for each of the profile's */
    struct mapped_files files;
    struct gmon_catalog catalog;
    struct row_index frame_index;
};

#define OBSERVED_THREAD(observations, i)                                                           \
    (&g_array_index((observations)->threads, struct observed_thread, i))

/* The struct must not move afterwards. */
void observations_init(struct observations *observations);
void observations_clear(struct observations *observations);

/* Returns the thread's index. After the first few thousand, threads that differ only in their ids
 * share one, so that a server which starts a thread for each request takes no more memory. */
uint32_t observations_add_thread(struct observations *observations, struct gmon_thread thread,
                                 struct observed_thread observed);

/* A frame with only its module and its address there. */
struct gmon_frame observations_locate(struct address_space *space, uint64_t address);

/* Each returns the innermost frame, to whose weight the caller adds. `parent` may be GMON_NONE. */
uint32_t observations_add_stack(struct observations *observations, uint32_t thread,
                                struct address_space *space, const struct stack *stack);
uint32_t observations_add_mark(struct observations *observations, uint32_t thread, uint32_t parent,
                               enum arcprof_mark mark);

#endif
