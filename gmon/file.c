#include "gmon/file.h"

#include "gmon/arena_format.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 1 << 16,
    /* Below this, copying a file is quicker than mapping it. */
    SMALL_FILE_SIZE = 1 << 17,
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

static GBytes *map_file(int fd, const char *path, GError **error)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fd, false, NULL);
    if (!mapped) {
        gmon_fail_errno(error, path, "cannot read");
        return NULL;
    }
    return g_mapped_file_get_bytes(mapped);
}

/* A live file is always mapped: its reader must be able to look at a word twice. */
static GBytes *load_regular_file(int fd, const char *path, uint64_t size, GError **error)
{
    if (size > GMON_MAX_FILE_SIZE)
        return refuse_size(path, GMON_MAX_FILE_SIZE, error);
    if (size > SMALL_FILE_SIZE)
        return map_file(fd, path, error);
    g_autofree char *data = g_malloc(size);
    size_t magic_size = strlen(ARCPROF_ARENA_MAGIC);
    if (read(fd, data, size) != (ssize_t)size ||
        (size >= magic_size && memcmp(data, ARCPROF_ARENA_MAGIC, magic_size) == 0))
        return map_file(fd, path, error);
    return g_bytes_new_take(g_steal_pointer(&data), size);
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

static GBytes *open_and_load(int folder, const char *name, const char *path,
                             gmon_stream_is_complete *is_complete, GError **error)
{
    int fd = openat(folder, name, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (fd < 0) {
        gmon_fail_errno(error, path, "cannot open");
        return NULL;
    }
    struct stat status;
    struct termios settings;
    GBytes *bytes;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
        bytes = load_regular_file(fd, path, (uint64_t)status.st_size, error);
    else if (tcgetattr(fd, &settings) == 0 && tcgetsid(fd) < 0) /* not the user's own terminal */
        bytes = read_serial(fd, settings, path, is_complete, error);
    else
        bytes = read_stream(fd, path, is_complete, error);
    close(fd);
    return bytes;
}

GBytes *gmon_file_load(const char *path, gmon_stream_is_complete *is_complete, GError **error)
{
    if (strcmp(path, "-") == 0)
        return read_stream(STDIN_FILENO, path, is_complete, error);
    return open_and_load(AT_FDCWD, path, path, is_complete, error);
}

GBytes *gmon_file_load_at(int folder, const char *name, const char *path, GError **error)
{
    return open_and_load(folder, name, path, NULL, error);
}
