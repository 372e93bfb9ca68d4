/* Adds modules, threads and histograms to a profile, each one once. */
#ifndef GMON_CATALOG_H
#define GMON_CATALOG_H

#include "gmon/base/row_index.h"
#include "gmon/model/profile.h"

/* Set the first three fields and zero the rest. */
struct gmon_catalog {
    struct gmon_profile *profile;
    bool processes_apart; /* threads with different pids, ranks or numbers stay apart */
    bool threads_apart;   /* threads with different numbers stay apart */
    struct row_index modules, threads, histograms;
};

void gmon_catalog_clear(struct gmon_catalog *catalog);

/* Makes `module` the profile's executable, which must still be nameless. */
void gmon_catalog_name_executable(struct gmon_catalog *catalog, const struct gmon_module *module);

/* The index of the module with this build id or, if it has none, this path. Copies the strings. */
uint32_t gmon_catalog_module(struct gmon_catalog *catalog, const struct gmon_module *module);

/* Adds `thread` to the profile, or adds its totals to those of a matching thread that is there
 * already. Returns the index. */
uint32_t gmon_catalog_thread(struct gmon_catalog *catalog, const struct gmon_thread *thread);

/* Returns the profile's histogram of this shape, adding an empty one if there is none. The pointer
 * is valid until the next call. */
struct gmon_histogram *gmon_catalog_histogram(struct gmon_catalog *catalog,
                                              const struct gmon_histogram *shape);

#endif
