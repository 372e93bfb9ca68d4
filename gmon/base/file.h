/* Loads whole files, and writes files so that they appear whole or not at all. */
#ifndef GMON_FILE_H
#define GMON_FILE_H

#include "gmon/base/error.h"
#include "gmon/format/overwrite.h"

#include <stdio.h>
#include <sys/types.h>

/* A file is mapped whole, so on a 32-bit machine it must leave room for all else. */
#define GMON_MAX_FILE_SIZE ((uint64_t)(sizeof(size_t) > 4 ? 4 : 1) << 30)
#define GMON_MAX_STREAM_SIZE ((size_t)256 << 20) /* a pipe or a device, which cannot be mapped */
#define GMON_TEMPORARY_PREFIX ".arcprof-"        /* of the name of a file or folder being written */

/* Returns true if the bytes read so far from a pipe or device hold a complete profile. Those from
 * offset `fresh` on have arrived since the last call. */
typedef bool gmon_stream_is_complete(const uint8_t *data, size_t size, size_t fresh);

/* The whole of a file, pipe or device. */
struct gmon_file {
    const uint8_t *data;
    size_t size;
    bool is_mapped;
    int descriptor; /* open while it is mapped */
};

/* "-" is standard input. Reading from a pipe or device stops at its end, or when `is_complete`
 * (which may be NULL) says so. After a failure there is nothing to clear. */
bool gmon_file_load(struct gmon_file *file, const char *path, gmon_stream_is_complete *is_complete,
                    GError **error);
/* Like gmon_file_load(), for the file `name` in an open folder, which is quicker for many files.
 * Error messages call the file `path`. */
bool gmon_file_load_at(struct gmon_file *file, int folder, const char *name, const char *path,
                       GError **error);
void gmon_file_clear(struct gmon_file *file);
typedef struct gmon_file GmonFile; /* for g_auto, which needs it set to {0} */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GmonFile, gmon_file_clear)

/* If `offset` lies in a hole of a sparse file, returns the end of the hole, and otherwise `offset`.
 * Reading a hole through the mapping would be slow, and on tmpfs would take memory or raise
 * SIGBUS. */
size_t gmon_file_skip_hole(const struct gmon_file *file, size_t offset);

/* Appends what one read of a pipe or a device gives, and returns its size. That is 0 at the end,
 * and -1 with an error if the read fails or `bytes` reaches GMON_MAX_STREAM_SIZE. `is_terminal` is
 * what isatty() said at first, since a terminal that has hung up no longer answers. */
ssize_t gmon_file_read_more(GByteArray *bytes, int fd, bool is_terminal, const char *path,
                            GError **error);

/* If `fd` is a serial port, stops it from echoing a dump back to the board, stores its settings in
 * `former` and returns true. The user's own terminal is left alone. */
struct termios;
bool gmon_make_port_raw(int fd, struct termios *former);

struct gmon_file_head {
    uint8_t bytes[GMON_HEAD_SIZE];
    size_t size;
};

/* Reads the start of a regular file, for gmon_content_of(). Returns false if it cannot. */
bool gmon_file_read_head(struct gmon_file_head *head, const char *path);

typedef bool gmon_file_filler(FILE *out, void *context, GError **error);

/* Replaces `path` with what `fill` writes, through a temporary file and a rename: after a failure
 * or an interrupt the old file is as it was. "-" is standard output; a device or a pipe is written
 * in place. Errors of the stream are found here, so `fill` need not check its writes. */
bool gmon_file_save(const char *path, gmon_file_filler *fill, void *context, GError **error);

struct gmon_file_job {
    const char *name; /* its path from the folder */
    void *context;
};

/* Returns false, with an error, if the file at `path` must not be replaced. */
typedef bool gmon_file_guard(const char *path, GError **error);

/* Writes all of the files or none, making the folders that they need and leaving every other file
 * alone. With no `folder` the names are paths. Fatal signals are blocked until it is done. A name
 * that is a symbolic link must pass `link_guard` before its target is replaced. */
bool gmon_file_save_all(const char *folder, const struct gmon_file_job *jobs, size_t count,
                        gmon_file_filler *fill, gmon_file_guard *link_guard, GError **error);

#endif
