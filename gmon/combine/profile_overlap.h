/* The overlap of two profiles of one build. Each module counts as one file of the overlap. */
#ifndef GMON_PROFILE_OVERLAP_H
#define GMON_PROFILE_OVERLAP_H

#include "gmon/combine/overlap.h"
#include "gmon/model/profile.h"

struct gmon_overlap_input {
    const struct gmon_profile *profile;
    /* Both may be NULL. `find_function` moves `address` to the start of the function that holds it,
     * and returns false if there is none. `name_function` returns the name of such a function as a
     * new string. */
    bool (*find_function)(void *context, uint32_t module, uint64_t *address);
    char *(*name_function)(void *context, uint32_t module, uint64_t address);
    void *context;
};

/* The counters are the arcs, summed over threads; each belongs to its callee. */
struct gmon_overlap *gmon_call_overlap(const struct gmon_overlap_input inputs[2],
                                       double hot_threshold);

/* The counters are the time of each function, and of the rest of each module. With no way to find
 * functions, they are the time of each address. */
struct gmon_overlap *gmon_time_overlap(const struct gmon_overlap_input inputs[2],
                                       double hot_threshold);

#endif
