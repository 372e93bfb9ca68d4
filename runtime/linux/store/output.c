#include "runtime/linux/store/output.h"

#include "gmon/format/overwrite.h"
#include "runtime/linux/os/message.h"
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/store/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* True if writing `path` would destroy something other than a profile, or if we cannot tell. */
static bool holds_other_data(const char *path)
{
    struct stat status;
    if (fstatat(AT_FDCWD, path, &status, 0) != 0)
        return false;
    if (!S_ISREG(status.st_mode) || status.st_size == 0 || arcprof_path_is_special(path))
        return S_ISBLK(status.st_mode);
    int fd = arcprof_open(path, O_RDONLY | O_NONBLOCK, 0);
    if (fd < 0)
        return errno != ENOENT;
    uint8_t head[GMON_HEAD_SIZE];
    long size = syscall(SYS_read, fd, head, sizeof head);
    arcprof_close(fd);
    return size < 0 || !gmon_profile_may_replace(path, head, (size_t)size);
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
        output->fd = arcprof_open(path, O_WRONLY | O_APPEND | O_NOCTTY, 0);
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
