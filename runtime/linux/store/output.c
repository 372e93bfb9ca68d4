#include "runtime/linux/store/output.h"

#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/store/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct arcprof_output *arcprof_output_open(const char *path)
{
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
        memcpy(output->buffer + output->buffered, next, part);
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

/* strerror() may translate, and so allocate. musl's does not, and musl lacks this. */
__attribute__((weak)) const char *strerrordesc_np(int);

void arcprof_output_complain(const char *path, int error)
{
    const char *cause = strerrordesc_np ? strerrordesc_np(error) : strerror(error);
    arcprof_warn("cannot write ", path, ": ", cause, NULL);
}
