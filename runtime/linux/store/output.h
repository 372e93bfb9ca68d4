/* Writes a profile through a temporary file, so that nobody sees half of it. Call these inside a
 * guard. */
#ifndef RUNTIME_LINUX_OUTPUT_H
#define RUNTIME_LINUX_OUTPUT_H

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct arcprof_output {
    const char *path;
    int fd;
    int error;     /* the first errno; later writes do nothing */
    bool in_place; /* the path is a device or a pipe, so there is no temporary file */
    size_t buffered;
    char temporary[PATH_MAX];
    unsigned char buffer[1 << 16];
};

/* The errno for a path that holds something else, such as the executable. It is left as it is. */
#define ARCPROF_NOT_A_PROFILE ENOTEMPTY

/* Starts a file that will replace the profile at `path`, if there is one. Every output of the
 * runtime comes through here. Returns NULL and sets errno on failure. `path` must outlive the
 * result. */
struct arcprof_output *arcprof_output_open(const char *path);

/* Takes a struct arcprof_output, as a sink of gmon/format/writer.h does. */
void arcprof_output_write(void *context, const void *bytes, size_t size);

/* Moves a finished temporary file to `path`, as rename() does. */
typedef int arcprof_output_installer(const char *temporary, const char *path);

/* Installs the file and frees `output`. Returns 0, or an errno, and then the old file is intact. */
int arcprof_output_close(struct arcprof_output *output, arcprof_output_installer *install);

/* Says on stderr why `path` was not written. */
void arcprof_output_complain(const char *path, int error);

#endif
