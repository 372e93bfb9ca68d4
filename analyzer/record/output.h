/* Writes a recording's profile without replacing that of a run that overlapped it. */
#ifndef ANALYZER_RECORD_OUTPUT_H
#define ANALYZER_RECORD_OUTPUT_H

#include "gmon/model/profile.h"

#include <sys/stat.h>

struct record_output {
    const char *path;     /* borrowed; "-" is standard output */
    struct stat at_start; /* of the file before the run; all zero if there was none */
};

/* Call it before the run. It fails if `path` cannot be written, so that a long run does not end
 * with nowhere to put its profile. */
bool record_output_init(struct record_output *output, const char *path, GError **error);

/* Writes the profile and returns its path, which the caller frees. If another run has written the
 * file in the meantime, that file stays, and the path gets the suffix `.PID`. */
char *record_output_save(const struct record_output *output, const struct gmon_profile *profile,
                         pid_t pid, GPtrArray *notices, GError **error);

#endif
