/* From the operands "EXE PROFILE..." to a profile and the images behind it. */
#ifndef ANALYZER_CLI_INPUTS_H
#define ANALYZER_CLI_INPUTS_H

#include "analyzer/symbols/program.h"

/* The caller sets the two option structs and `notices`, and zeroes the rest. */
struct inputs {
    struct gmon_read_options read_options;
    struct image_options image_options;
    GPtrArray *notices;

    struct gmon_profile *profile; /* the sum of the files; `partial` calls for exit status 1 */
    struct program *program;
};

/* With no profile named, takes the executable's latest run. Refuses a profile of another program.
 */
bool inputs_load(struct inputs *inputs, const char *executable, char *const *profiles,
                 size_t profile_count, GError **error);
void inputs_clear(struct inputs *inputs);

#endif
