/* The readers behind gmon_read_bytes(): for each form, a quick test and the reader itself. */
#ifndef GMON_READ_FORMATS_H
#define GMON_READ_FORMATS_H

#include "gmon/base/cursor.h"
#include "gmon/base/file.h"
#include "gmon/model/profile.h"
#include "gmon/read/options.h"

struct gmon_input {
    struct gmon_cursor cursor; /* at byte 0 */
    const struct gmon_read_options *options;
    GPtrArray *notices;
    const struct gmon_file *file; /* that the cursor reads; NULL for an embedded gmon.out */
};

bool gmon_is_tagged(const struct gmon_input *input);
bool gmon_read_tagged(struct gmon_profile *profile, struct gmon_input *input, GError **error);

/* 4.4BSD has a marker; the oldest layout is known only by sizes that fit. */
bool gmon_is_bsd44(const struct gmon_input *input);
bool gmon_is_old_bsd(const struct gmon_input *input);
/* The last test to try, for a file that is cut short or odd: true if its header alone agrees with
 * the executable. */
bool gmon_starts_like_old_bsd(const struct gmon_input *input);
bool gmon_read_bsd(struct gmon_profile *profile, struct gmon_input *input, GError **error);

/* A live file, or a dump of memory with an arena somewhere in it. */
bool gmon_is_arena(const struct gmon_input *input);
bool gmon_read_arena(struct gmon_profile *profile, struct gmon_input *input, GError **error);

/* Sets `block` to the bytes of the arena's first block of this type. Returns false if it has
 * none. */
bool gmon_arena_find_block(const struct gmon_input *input, enum arcprof_block_type type,
                           struct gmon_cursor *block);

/* Reads the tagged or 4.4BSD gmon.out that a log or a partition wraps. `bytes` holds it, and its
 * path is what error messages call it. */
bool gmon_read_embedded(struct gmon_profile *profile, const struct gmon_input *wrapper,
                        struct gmon_cursor bytes, GError **error);

bool gmon_is_espressif(const struct gmon_input *input);
bool gmon_read_espressif(struct gmon_profile *profile, struct gmon_input *input, GError **error);

bool gmon_is_console_log(const struct gmon_input *input);
bool gmon_read_console_log(struct gmon_profile *profile, struct gmon_input *input, GError **error);
/* Reads a dump of firmware's memory with the arcs that the same run drained to a log. If the two
 * are no such pair, it returns false without an error and leaves the profile as it was. */
bool gmon_read_log_and_memory(struct gmon_profile *profile, const struct gmon_input *log,
                              struct gmon_input *memory, GError **error);
/* A gmon_stream_is_complete for logs, so that reading a serial device ends with the dump. */
bool gmon_console_log_is_complete(const uint8_t *data, size_t size, size_t fresh);

bool gmon_is_mon(const struct gmon_input *input);
bool gmon_read_mon(struct gmon_profile *profile, struct gmon_input *input, GError **error);

#endif
