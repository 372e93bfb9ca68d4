#include "gmon/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 1 << 16,
    /* A saved log that is piped in may hold later dumps, so reading lingers after a complete one:
     * while bytes keep coming, but not for long. */
    LINGER_SILENCE_MS = 100,
    LINGER_LIMIT_US = G_USEC_PER_SEC,
};

static GBytes *refuse_size(const char *path, uint64_t limit, GError **error)
{
    gmon_fail(error, GMON_ERROR_INPUT, "%s: is larger than the limit of %u MiB", path,
              (unsigned)(limit >> 20));
    return NULL;
}

/* Mapped, not copied: the reader of a live file must be able to look at a word twice. */
static GBytes *map_file(int fd, const char *path, uint64_t size, GError **error)
{
    if (size > GMON_MAX_FILE_SIZE)
        return refuse_size(path, GMON_MAX_FILE_SIZE, error);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fd, false, NULL);
    if (!mapped) {
        gmon_fail_errno(error, path, "cannot read");
        return NULL;
    }
    return g_mapped_file_get_bytes(mapped);
}

static bool worth_lingering(int fd, gint64 completed_at)
{
    struct pollfd waiting = {.fd = fd, .events = POLLIN};
    return g_get_monotonic_time() - completed_at < LINGER_LIMIT_US &&
           poll(&waiting, 1, LINGER_SILENCE_MS) > 0;
}

static GBytes *read_stream(int fd, const char *path, gmon_stream_is_complete *is_complete,
                           GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    bool terminal = isatty(fd);
    for (gint64 completed_at = 0; !completed_at || worth_lingering(fd, completed_at);) {
        uint8_t chunk[CHUNK_SIZE];
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk));
        if (got == 0 || (got < 0 && terminal && errno == EIO)) /* a hang-up */
            break;
        if (got < 0) {
            gmon_fail_errno(error, path, "cannot read");
            return NULL;
        }
        size_t fresh = bytes->len;
        if (fresh + (size_t)got >= GMON_MAX_STREAM_SIZE)
            return refuse_size(path, GMON_MAX_STREAM_SIZE, error);
        g_byte_array_append(bytes, chunk, (guint)got);
        if (!completed_at && is_complete && is_complete(bytes->data, bytes->len, fresh))
            completed_at = g_get_monotonic_time();
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}

/* In its default mode a serial port would echo the dump back to the board. */
static GBytes *read_serial(int fd, struct termios settings, const char *path,
                           gmon_stream_is_complete *is_complete, GError **error)
{
    struct termios raw = settings;
    cfmakeraw(&raw);
    raw.c_cflag = settings.c_cflag;
    tcsetattr(fd, TCSANOW, &raw);
    GBytes *bytes = read_stream(fd, path, is_complete, error);
    tcsetattr(fd, TCSANOW, &settings);
    return bytes;
}

GBytes *gmon_file_load(const char *path, gmon_stream_is_complete *is_complete, GError **error)
{
    if (strcmp(path, "-") == 0)
        return read_stream(STDIN_FILENO, path, is_complete, error);
    int fd = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (fd < 0) {
        gmon_fail_errno(error, path, "cannot open");
        return NULL;
    }
    struct stat status;
    struct termios settings;
    GBytes *bytes;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
        bytes = map_file(fd, path, (uint64_t)status.st_size, error);
    else if (tcgetattr(fd, &settings) == 0 && tcgetsid(fd) < 0) /* not the user's own terminal */
        bytes = read_serial(fd, settings, path, is_complete, error);
    else
        bytes = read_stream(fd, path, is_complete, error);
    close(fd);
    return bytes;
}

static bool fill_and_flush(FILE *out, const char *path, gmon_file_filler *fill, void *context,
                           GError **error)
{
    if (!fill(out, context, error))
        return false;
    return (fflush(out) == 0 && !ferror(out)) || gmon_fail_errno(error, path, "cannot write");
}

static bool fill_and_close(FILE *out, const char *path, gmon_file_filler *fill, void *context,
                           GError **error)
{
    if (!out)
        return gmon_fail_errno(error, path, "cannot write");
    bool filled = fill_and_flush(out, path, fill, context, error);
    return (fclose(out) == 0 && filled) || (filled && gmon_fail_errno(error, path, "cannot write"));
}

static bool replace_file(const char *path, const struct stat *old, gmon_file_filler *fill,
                         void *context, GError **error)
{
    /* A symbolic link stays one. */
    g_autofree char *resolved = old ? realpath(path, NULL) : NULL;
    const char *target = resolved ? resolved : path;
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *temporary = g_build_filename(folder, ".arcprof-XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return gmon_fail_errno(error, path, "cannot create");
    if (old)
        fchmod(fd, old->st_mode & 0777);
    bool saved = fill_and_close(fdopen(fd, "wb"), path, fill, context, error) &&
                 (rename(temporary, target) == 0 || gmon_fail_errno(error, path, "cannot replace"));
    if (!saved)
        unlink(temporary);
    return saved;
}

bool gmon_file_save(const char *path, gmon_file_filler *fill, void *context, GError **error)
{
    if (strcmp(path, "-") == 0)
        return fill_and_flush(stdout, "standard output", fill, context, error);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return fill_and_close(fopen(path, "wb"), path, fill, context, error);

    /* An interrupt waits until the temporary file is gone, one way or the other. */
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
        sigaddset(&held, fatal[i]);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    bool saved = replace_file(path, exists ? &old : NULL, fill, context, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return saved;
}
