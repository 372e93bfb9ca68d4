#include "analyzer/record/output.h"

#include "gmon/write/output.h"
#include "gmon/write/save.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

bool record_output_init(struct record_output *output, const char *path, GError **error)
{
    *output = (struct record_output){.path = path};
    if (strcmp(path, "-") == 0)
        return true;
    mode_t mode = stat(path, &output->at_start) == 0 ? output->at_start.st_mode : S_IFREG;
    g_autofree char *folder = g_path_get_dirname(path);
    errno = S_ISDIR(mode) ? EISDIR : ENOENT;
    if (!*path || S_ISDIR(mode) || access(S_ISREG(mode) ? folder : path, W_OK) != 0)
        return gmon_fail_errno(error, path, "cannot write (choose another file with -o)");
    return gmon_output_check(path, GMON_OUTPUT_PROFILE, error);
}

static bool was_written_meanwhile(const struct record_output *output)
{
    const struct stat *then = &output->at_start;
    struct stat now;
    return stat(output->path, &now) == 0 && S_ISREG(now.st_mode) && now.st_size > 0 &&
           (now.st_ino != then->st_ino || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

/* Locks the folder of `path` against other recorders, and returns the descriptor to close, or -1.
 * It gives up after two seconds, because the lock may be held for the whole run, as it is under
 * `flock . arcprof record`. */
static int lock_folder(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int tries = 0; tries < 200 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         tries++)
        g_usleep(10000);
    return lock;
}

char *record_output_save(const struct record_output *output, const struct gmon_profile *profile,
                         pid_t pid, GPtrArray *notices, GError **error)
{
    int lock = lock_folder(output->path);
    g_autoptr(GString) path = g_string_new(output->path);
    if (was_written_meanwhile(output)) {
        while (g_file_test(path->str, G_FILE_TEST_EXISTS))
            g_string_append_printf(path, ".%d", pid);
        gmon_notice(notices, "another run wrote %s during this one, and that file stays",
                    output->path);
    }
    bool saved = gmon_save(profile, (struct gmon_write_options){.layout = GMON_LAYOUT_WHOLE},
                           path->str, error);
    if (lock >= 0)
        close(lock);
    return saved ? g_strdup(path->str) : NULL;
}
