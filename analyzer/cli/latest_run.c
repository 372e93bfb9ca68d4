#include "analyzer/cli/latest_run.h"

#include "analyzer/symbols/fit.h"

#include <glob.h>
#include <sys/stat.h>

struct gmon_profile *peek_at_profile(const char *path, const struct gmon_read_options *options)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    bool is_read = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                   (gmon_read_file(profile, path, options, NULL, NULL) || profile->partial);
    return is_read ? g_steal_pointer(&profile) : NULL;
}

/* When the run started, in nanoseconds since 1970; 0 if the file holds no run of the executable. */
static uint64_t start_of_run(const char *path, const struct image *executable,
                             const struct gmon_read_options *options)
{
    struct stat status;
    g_autoptr(GmonProfile) profile = peek_at_profile(path, options);
    if (!profile || stat(path, &status) != 0)
        return 0;
    bool names_program = GMON_MODULE(profile, GMON_EXECUTABLE)->path != NULL;
    if (executable && names_program && fit_module(executable, profile) == GMON_NONE)
        return 0;
    if (profile->run.start_ns)
        return profile->run.start_ns;
    return (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
}

char *latest_run(const struct image *executable, const struct gmon_read_options *options,
                 GPtrArray *notices)
{
    glob_t live;
    bool any_live = glob(DEFAULT_PROFILE ".[0-9]*.live", 0, NULL, &live) == 0;
    const char *latest = NULL;
    uint64_t latest_start = any_live ? start_of_run(DEFAULT_PROFILE, executable, options) : 0;
    for (size_t i = 0; any_live && i < live.gl_pathc; i++) {
        uint64_t start = start_of_run(live.gl_pathv[i], executable, options);
        /* A live file wins a tie. A daemon's parent writes gmon.out and exits, while the live file
         * of the same run goes on growing. */
        if (start && start >= latest_start) {
            latest = live.gl_pathv[i];
            latest_start = start;
        }
    }
    if (latest)
        gmon_notice(notices, "reading the live file %s, which holds the latest run", latest);
    else if (g_file_test(DEFAULT_PROFILE, G_FILE_TEST_EXISTS))
        latest = DEFAULT_PROFILE;
    char *path = g_strdup(latest);
    globfree(&live);
    return path;
}
