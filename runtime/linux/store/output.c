#include "runtime/linux/store/output.h"

#include "gmon/format/arena_format.h"
#include "gmon/format/mon_format.h"
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/store/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A mon.out has no magic number, so its header must agree with its size. In an executable or in
 * text, those bytes give a range that runs backwards or more call records than would fit. */
static bool starts_like_a_profile(int fd, uint64_t size)
{
    union {
        char magic[8];
        struct gmon_mon_header mon;
    } start;
    if (pread(fd, &start, sizeof start, 0) != sizeof start)
        return false;
    uint64_t calls_end =
        sizeof start.mon + (uint64_t)start.mon.call_count * sizeof(struct gmon_mon_call);
    return memcmp(start.magic, "gmon\1\0\0\0", sizeof start.magic) == 0 ||
           memcmp(start.magic, ARCPROF_ARENA_MAGIC, sizeof start.magic) == 0 ||
           (start.mon.low < start.mon.high && calls_end <= size &&
            (size - calls_end) % GMON_MON_BIN_SIZE == 0 &&
            size - calls_end <= start.mon.high - start.mon.low && start.mon.low % 2 == 0);
}

/* True if writing `path` would destroy something other than a profile, or if we cannot tell. */
static bool holds_other_data(const char *path)
{
    struct stat status;
    if (fstatat(AT_FDCWD, path, &status, 0) != 0)
        return false;
    if (!S_ISREG(status.st_mode) || status.st_size == 0 || arcprof_path_is_special(path))
        return S_ISBLK(status.st_mode);
    int fd = openat(AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno != ENOENT;
    /* Another run may have replaced the file since the first look. */
    bool is_profile =
        fstat(fd, &status) == 0 && starts_like_a_profile(fd, (uint64_t)status.st_size);
    arcprof_close(fd);
    return !is_profile;
}

struct arcprof_output *arcprof_output_open(const char *path)
{
    if (arcprof_is_sandboxed() || holds_other_data(path)) {
        errno = arcprof_is_sandboxed() ? EPERM : ARCPROF_NOT_A_PROFILE;
        return NULL;
    }
    struct arcprof_output *output = arcprof_map(sizeof *output, MAP_PRIVATE, -1, 0);
    if (!output)
        return NULL;
    output->path = path;
    output->in_place = arcprof_path_is_special(path);
    if (output->in_place) {
        output->fd = openat(AT_FDCWD, path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    } else {
        struct arcprof_text name = ARCPROF_TEXT(output->temporary);
        arcprof_text_add(&name, path);
        output->fd = arcprof_path_create(&name, ".tmp", 0666);
    }
    if (output->fd >= 0)
        return output;
    arcprof_unmap(output, sizeof *output);
    return NULL;
}

static void flush(struct arcprof_output *output)
{
    if (!output->error && !arcprof_write_all(output->fd, output->buffer, output->buffered))
        output->error = errno;
    output->buffered = 0;
}

void arcprof_output_write(void *context, const void *bytes, size_t size)
{
    struct arcprof_output *output = context;
    for (const char *next = bytes; size > 0;) {
        size_t room = sizeof output->buffer - output->buffered;
        size_t part = size < room ? size : room;
        arcprof_copy(output->buffer + output->buffered, next, part);
        output->buffered += part;
        next += part;
        size -= part;
        if (part == room)
            flush(output);
    }
}

int arcprof_output_close(struct arcprof_output *output, arcprof_output_installer *install)
{
    flush(output);
    int error = output->error;
    if (arcprof_close(output->fd) != 0 && !error)
        error = errno;
    if (!output->in_place) {
        if (!error && install(output->temporary, output->path) != 0)
            error = errno;
        if (error)
            unlinkat(AT_FDCWD, output->temporary, 0);
    }
    arcprof_unmap(output, sizeof *output);
    return error;
}

/* glibc's strerror() may allocate. musl lacks this function, but its strerror() is safe. */
__attribute__((weak)) const char *strerrordesc_np(int);

void arcprof_output_complain(const char *path, int error)
{
    const char *cause = strerrordesc_np ? strerrordesc_np(error) : strerror(error);
    if (error == ARCPROF_NOT_A_PROFILE)
        cause = "it exists and is not a profile; remove it or choose another name";
    arcprof_warn("cannot write ", path, ": ", cause, NULL);
}
