/* What merge, merge-stream, rewrite and overlap share: their operands are all profiles, all
 * folders of .gcda files, or all single .gcda files. */
#ifndef ANALYZER_CLI_COMMANDS_COUNTS_H
#define ANALYZER_CLI_COMMANDS_COUNTS_H

#include "analyzer/cli/read_options.h"
#include "gmon/gcda/tree.h"

enum counts_kind { COUNTS_PROFILES, COUNTS_FOLDERS, COUNTS_GCDA_FILES };

/* Options set the first group, and counts_set_inputs() the second. */
struct counts_job {
    const char *output;
    const char *weight_list; /* NULL if not given */
    bool verbose, plain, one_histogram;
    struct gmon_read_options read_options;

    char **inputs;
    size_t input_count;
    enum counts_kind kind;
    GPtrArray *notices;
};

/* Rows that several of these commands have. Each of their requests starts with its job. */
#define COUNTS_VERBOSE_OPTION                                                                      \
    {'v', "verbose", NULL, "name each file as it is read", CLI_FIELD(struct counts_job, verbose)}
#define COUNTS_PLAIN_OPTION                                                                        \
    {0, "plain", NULL, "write standard gmon.out records alone", CLI_FIELD(struct counts_job, plain)}

/* Takes the call's last `count` operands as the inputs, and finds their kind. */
bool counts_set_inputs(struct counts_job *job, const struct cli_call *call, size_t count,
                       GError **error);
/* Checks the output options against that kind. Only folders have a default. */
bool counts_set_output(struct counts_job *job, const char *default_folder, GError **error);

/* Returns a new array with a weight for each of the `names`, from "W1,W2,...", or all 1 if `list`
 * is NULL. The weights have a common denominator, and not all are 0. */
struct gmon_fraction *counts_parse_weights(const char *list, const char *const *names, size_t count,
                                           GError **error);

struct gcda_tree *counts_new_tree(const struct counts_job *job);
bool counts_add_to_tree(const struct counts_job *job, struct gcda_tree *tree, const char *path,
                        uint64_t weight, GError **error);
/* Both fail if the tree is empty. */
bool counts_check_tree(const struct gcda_tree *tree, GError **error);
bool counts_save_tree(const struct counts_job *job, const struct gcda_tree *tree,
                      struct gmon_fraction factor, GError **error);

/* Replaces what `profile` holds. A file that is cut short is an error. */
bool counts_read_profile(const struct counts_job *job, const char *path,
                         struct gmon_profile *profile, GError **error);
bool counts_save_profile(const struct counts_job *job, const struct gmon_profile *profile,
                         GError **error);

#endif
