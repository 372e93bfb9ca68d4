/* From the operands "EXE PROFILE..." to a profile and the images behind it. */
#ifndef ANALYZER_CLI_INPUTS_H
#define ANALYZER_CLI_INPUTS_H

#include "analyzer/symbols/program.h"

struct input_file {
    char *path;
    struct gmon_source source;
};

/* The caller sets the first group, and zeroes the rest. */
struct inputs {
    struct gmon_read_options read_options;
    struct image_options image_options;
    bool processes_apart, threads_apart; /* as in struct gmon_merge_options */
    GPtrArray *notices;

    struct gmon_profile *profile; /* the sum of the files; `partial` calls for exit status 1 */
    struct program *program;
    struct image *executable; /* the program owns it; NULL if a script was named */
    GArray *files;            /* struct input_file */
};

/* With no profile named, takes the executable's latest run. Refuses a profile of another program.
 * Call inputs_clear() after a failure too. */
bool inputs_load(struct inputs *inputs, const char *executable, char *const *profiles,
                 size_t profile_count, GError **error);
void inputs_clear(struct inputs *inputs);

/* Fails, with a GMON_ERROR_USAGE, if writing `output` would replace one of the loaded files or any
 * executable. */
bool inputs_spared(const struct inputs *inputs, const char *output, GError **error);

#endif
