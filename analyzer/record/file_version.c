#include "analyzer/record/file_version.h"

#include "analyzer/record/clock.h"

#include <inttypes.h>
#include <sys/stat.h>

static char *version_text(const struct stat *status)
{
    return g_strdup_printf("%ju %ju %jd %" PRId64 " %" PRId64, (uintmax_t)status->st_dev,
                           (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                           timespec_ns(status->st_mtim), timespec_ns(status->st_ctim));
}

char *file_version_of(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 ? version_text(&status) : NULL;
}

char *file_version_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? version_text(&status) : NULL;
}
