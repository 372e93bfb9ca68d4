#include "gmon/base/file.h"

#include "gmon/format/arena_format.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 1 << 16,
    /* Below this, copying a file is quicker than mapping it. */
    SMALL_FILE_SIZE = 1 << 17,
    /* Further dumps may follow a complete one, so reading goes on while bytes keep coming. A live
     * console sends few bytes at a time, and gets a short wait. A saved log arrives in reads of at
     * least BULK_SIZE bytes, and is read to its end. */
    BULK_SIZE = 4096,
    CONSOLE_SILENCE_MS = 100,
    CONSOLE_LIMIT_US = G_USEC_PER_SEC,
    BULK_SILENCE_MS = 3000,
};

static bool refuse_size(const char *path, uint64_t limit, GError **error)
{
    return gmon_fail(error, GMON_ERROR_INPUT, "%s: is larger than the limit of %u MiB", path,
                     (unsigned)(limit >> 20));
}

static bool map_file(struct gmon_file *file, int fd, const char *path, size_t size, GError **error)
{
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return gmon_fail_errno(error, path, "cannot read");
    *file = (struct gmon_file){data, size, .is_mapped = true, .descriptor = fd};
    return true;
}

/* A live file is mapped whatever its size, because the program may still be writing it and the
 * reader of blocks must be able to read a word again. */
static bool load_regular_file(struct gmon_file *file, int fd, const char *path, uint64_t size,
                              GError **error)
{
    if (size > GMON_MAX_FILE_SIZE)
        return refuse_size(path, GMON_MAX_FILE_SIZE, error);
    if (size > SMALL_FILE_SIZE)
        return map_file(file, fd, path, size, error);
    g_autofree uint8_t *data = g_malloc(size);
    size_t magic_size = strlen(ARCPROF_ARENA_MAGIC);
    ssize_t got = read(fd, data, size);
    if (got < 0)
        return gmon_fail_errno(error, path, "cannot read");
    if ((size_t)got >= magic_size && memcmp(data, ARCPROF_ARENA_MAGIC, magic_size) == 0)
        return map_file(file, fd, path, size, error);
    *file = (struct gmon_file){.data = g_steal_pointer(&data), .size = (size_t)got};
    return true;
}

struct read_on {
    /* The time of the first complete dump, or of the last bulk read after it; 0 until then. */
    gint64 since;
    bool in_bulk;
};

static bool worth_reading_on(int fd, struct read_on read_on)
{
    struct pollfd waiting = {.fd = fd, .events = POLLIN};
    return !read_on.since ||
           (g_get_monotonic_time() - read_on.since < CONSOLE_LIMIT_US &&
            poll(&waiting, 1, read_on.in_bulk ? BULK_SILENCE_MS : CONSOLE_SILENCE_MS) > 0);
}

ssize_t gmon_file_read_more(GByteArray *bytes, int fd, bool is_terminal, const char *path,
                            GError **error)
{
    uint8_t chunk[CHUNK_SIZE];
    ssize_t got;
    do
        got = read(fd, chunk, sizeof chunk);
    while (got < 0 && errno == EINTR);
    if (got < 0 && is_terminal && errno == EIO) /* a hang-up */
        return 0;
    if (got < 0) {
        gmon_fail_errno(error, path, "cannot read");
        return -1;
    }
    if (bytes->len + (size_t)got >= GMON_MAX_STREAM_SIZE) {
        refuse_size(path, GMON_MAX_STREAM_SIZE, error);
        return -1;
    }
    g_byte_array_append(bytes, chunk, (guint)got);
    return got;
}

static bool read_stream(struct gmon_file *file, int fd, const char *path,
                        gmon_stream_is_complete *is_complete, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    bool terminal = isatty(fd);
    for (struct read_on read_on = {0}; worth_reading_on(fd, read_on);) {
        size_t fresh = bytes->len;
        ssize_t got = gmon_file_read_more(bytes, fd, terminal, path, error);
        if (got < 0)
            return false;
        if (got == 0)
            break;
        bool follows_bulk = read_on.in_bulk;
        read_on.in_bulk = got >= BULK_SIZE && !terminal;
        if (read_on.since ? follows_bulk || read_on.in_bulk
                          : is_complete && is_complete(bytes->data, bytes->len, fresh))
            read_on.since = g_get_monotonic_time();
    }
    *file = (struct gmon_file){.size = bytes->len};
    file->data = g_byte_array_steal(bytes, NULL);
    return true;
}

bool gmon_make_port_raw(int fd, struct termios *former)
{
    if (tcgetattr(fd, former) != 0 || tcgetsid(fd) >= 0)
        return false;
    struct termios raw = *former;
    cfmakeraw(&raw);
    raw.c_cflag = former->c_cflag; /* The speed and the parity stay as the user has set them. */
    tcsetattr(fd, TCSANOW, &raw);
    return true;
}

static bool read_device(struct gmon_file *file, int fd, const char *path,
                        gmon_stream_is_complete *is_complete, GError **error)
{
    struct termios settings;
    bool is_port = gmon_make_port_raw(fd, &settings);
    bool loaded = read_stream(file, fd, path, is_complete, error);
    if (is_port)
        tcsetattr(fd, TCSANOW, &settings);
    return loaded;
}

static bool open_and_load(struct gmon_file *file, int folder, const char *name, const char *path,
                          gmon_stream_is_complete *is_complete, GError **error)
{
    int fd = openat(folder, name, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return gmon_fail_errno(error, path, "cannot open");
    struct stat status;
    bool loaded;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
        loaded = load_regular_file(file, fd, path, (uint64_t)status.st_size, error);
    else
        loaded = read_device(file, fd, path, is_complete, error);
    if (!loaded || !file->is_mapped)
        close(fd);
    return loaded;
}

bool gmon_file_load(struct gmon_file *file, const char *path, gmon_stream_is_complete *is_complete,
                    GError **error)
{
    if (strcmp(path, "-") == 0)
        return read_stream(file, STDIN_FILENO, path, is_complete, error);
    return open_and_load(file, AT_FDCWD, path, path, is_complete, error);
}

bool gmon_file_load_at(struct gmon_file *file, int folder, const char *name, const char *path,
                       GError **error)
{
    return open_and_load(file, folder, name, path, NULL, error);
}

void gmon_file_clear(struct gmon_file *file)
{
    if (file->is_mapped) {
        munmap((void *)file->data, file->size);
        close(file->descriptor);
    } else {
        g_free((void *)file->data);
    }
    *file = (struct gmon_file){0};
}

size_t gmon_file_skip_hole(const struct gmon_file *file, size_t offset)
{
    if (!file->is_mapped)
        return offset;
    off_t data = lseek(file->descriptor, (off_t)offset, SEEK_DATA);
    if (data < 0)
        return errno == ENXIO ? file->size : offset;
    return MIN((size_t)data, file->size);
}

bool gmon_file_read_head(struct gmon_file_head *head, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t got = read(fd, head->bytes, sizeof head->bytes);
    close(fd);
    head->size = (size_t)MAX(got, 0);
    return got >= 0;
}
