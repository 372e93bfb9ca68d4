/* What merge, merge-stream, rewrite and overlap share: their operands are all profiles, all
 * folders of .gcda files, or all single .gcda files. */
#ifndef ANALYZER_CLI_COUNTS_H
#define ANALYZER_CLI_COUNTS_H

#include "analyzer/cli/read_options.h"
#include "gmon/gcda/tree.h"

enum counts_kind { COUNTS_PROFILES, COUNTS_FOLDERS, COUNTS_GCDA_FILES };

struct counts_job {
    const char *output;
    bool verbose, plain;
    struct gmon_read_options read_options;
    char **inputs;
    size_t input_count;
    enum counts_kind kind;
    GPtrArray *notices;
};

enum { OPTION_PLAIN = 0x2000, OPTION_HELP };

/* Takes -o, -v, --plain and the options for reading profiles. The error is a GMON_ERROR_USAGE. */
bool counts_set_option(struct counts_job *job, int option, GError **error);

/* Finds the kind of the inputs. */
bool counts_set_inputs(struct counts_job *job, char **inputs, size_t count, GError **error);
/* Checks the output options against that kind. Only folders have a default. */
bool counts_set_output(struct counts_job *job, const char *default_folder, GError **error);

/* One weight for each of the `names`, from "W1,W2,..." or, if `list` is NULL, all 1. They have a
 * common denominator, and not all are 0. */
struct gmon_fraction *counts_parse_weights(const char *list, const char *const *names, size_t count,
                                           GError **error);

struct gcda_tree *counts_new_tree(const struct counts_job *job);
bool counts_add_to_tree(const struct counts_job *job, struct gcda_tree *tree, const char *path,
                        uint64_t weight, GError **error);
/* Both fail if the tree is empty. */
bool counts_check_tree(const struct gcda_tree *tree, GError **error);
bool counts_save_tree(const struct counts_job *job, const struct gcda_tree *tree,
                      struct gmon_fraction factor, GError **error);

struct gmon_profile *counts_read_profile(const struct counts_job *job, const char *path,
                                         GError **error);
bool counts_save_profile(const struct counts_job *job, const struct gmon_profile *profile,
                         GError **error);

/* Prints the notices and then any error, which it frees. Returns the exit status. */
int counts_finish(const struct counts_job *job, GError *error);

#endif
