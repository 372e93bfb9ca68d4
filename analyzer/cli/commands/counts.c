#include "analyzer/cli/commands/counts.h"

#include "analyzer/cli/cli.h"
#include "gmon/write/output.h"
#include "gmon/write/save.h"

#include <sys/stat.h>
#include <unistd.h>

static bool find_kind(const char *path, enum counts_kind *kind, GError **error)
{
    struct stat status = {0};
    if (strcmp(path, "-") != 0 && stat(path, &status) != 0)
        return gmon_fail_errno(error, path, "cannot open");
    *kind = S_ISDIR(status.st_mode)               ? COUNTS_FOLDERS
            : g_str_has_suffix(path, GCDA_SUFFIX) ? COUNTS_GCDA_FILES
                                                  : COUNTS_PROFILES;
    return true;
}

bool counts_set_inputs(struct counts_job *job, const struct cli_call *call, size_t count,
                       GError **error)
{
    static const char *const names[] = {
        [COUNTS_PROFILES] = "a profile",
        [COUNTS_FOLDERS] = "a folder",
        [COUNTS_GCDA_FILES] = "a " GCDA_SUFFIX " file",
    };
    char **inputs = call->operands + call->operand_count - count;
    job->notices = call->notices;
    job->inputs = inputs;
    job->input_count = count;
    for (size_t i = 0; i < count; i++) {
        enum counts_kind kind = job->kind;
        if (!find_kind(inputs[i], &kind, error))
            return false;
        if (i > 0 && kind != job->kind)
            return gmon_fail(error, GMON_ERROR_INPUT,
                             "%s: is %s, but %s is %s; give inputs of one kind", inputs[i],
                             names[kind], inputs[0], names[job->kind]);
        job->kind = kind;
        /* There may be thousands of profiles, so only the first is looked at here. Their reader
         * refuses any that is something else. */
        if (kind == COUNTS_PROFILES)
            break;
    }
    return true;
}

bool counts_set_output(struct counts_job *job, const char *default_folder, GError **error)
{
    if ((job->plain || job->one_histogram) && job->kind != COUNTS_PROFILES)
        return gmon_fail(error, GMON_ERROR_USAGE, "%s is for profiles, not " GCDA_SUFFIX " files",
                         job->plain ? "--plain" : "--one-histogram");
    if (!job->output && job->kind == COUNTS_FOLDERS)
        job->output = default_folder;
    if (!job->output || !*job->output)
        return gmon_fail(error, GMON_ERROR_USAGE, "name the output with -o");
    if (strcmp(job->output, "-") == 0 && (job->kind == COUNTS_FOLDERS || isatty(STDOUT_FILENO)))
        return gmon_fail(error, GMON_ERROR_USAGE,
                         "'-o -' sends one binary file to a pipe; name the output instead");
    return gmon_output_check(job->output, GMON_OUTPUT_PROFILE, error);
}

struct gmon_fraction *counts_parse_weights(const char *list, const char *const *names, size_t count,
                                           GError **error)
{
    g_auto(GStrv) texts = list ? g_strsplit(list, ",", -1) : NULL;
    if (texts && g_strv_length(texts) != count) {
        gmon_fail(error, GMON_ERROR_USAGE,
                  "-w needs %zu weights, one for each input from %s to %s, but has %u", count,
                  names[0], names[count - 1], g_strv_length(texts));
        return NULL;
    }
    g_autofree struct gmon_fraction *weights = g_new(struct gmon_fraction, count);
    bool all_zero = true;
    for (size_t i = 0; i < count; i++) {
        weights[i] = (struct gmon_fraction){1, 1};
        g_autofree char *what = texts ? g_strconcat(names[i], ": its weight", NULL) : NULL;
        if (texts && !gmon_fraction_parse(what, texts[i], &weights[i], error))
            return NULL;
        all_zero &= weights[i].numerator == 0;
    }
    if (all_zero)
        gmon_fail(error, GMON_ERROR_USAGE, "every weight is 0, which leaves nothing to merge");
    else if (!gmon_fractions_align(weights, count))
        gmon_fail(error, GMON_ERROR_USAGE,
                  "over one denominator, the weights need more than the 18 digits that are kept "
                  "exactly; write them as shorter decimals");
    else
        return g_steal_pointer(&weights);
    return NULL;
}

static void announce(const char *path)
{
    cli_say("reading %s", path);
}

struct gcda_tree *counts_new_tree(const struct counts_job *job)
{
    struct gcda_tree *tree = gcda_tree_new(job->notices);
    tree->announce = job->verbose ? announce : NULL;
    return tree;
}

bool counts_add_to_tree(const struct counts_job *job, struct gcda_tree *tree, const char *path,
                        uint64_t weight, GError **error)
{
    return job->kind == COUNTS_FOLDERS ? gcda_tree_add_folder(tree, path, weight, error)
                                       : gcda_tree_add_file(tree, path, weight, error);
}

bool counts_check_tree(const struct gcda_tree *tree, GError **error)
{
    return g_hash_table_size(tree->sums) > 0 ||
           gmon_fail(error, GMON_ERROR_INPUT,
                     "found no " GCDA_SUFFIX " files; for profiles, name the files themselves");
}

bool counts_save_tree(const struct counts_job *job, const struct gcda_tree *tree,
                      struct gmon_fraction factor, GError **error)
{
    cli_progress("writing");
    return counts_check_tree(tree, error) && gcda_tree_save(tree, job->output, factor, error);
}

bool counts_read_profile(const struct counts_job *job, const char *path,
                         struct gmon_profile *profile, GError **error)
{
    if (job->verbose)
        announce(path);
    gmon_profile_reset(profile);
    return gmon_read_file(profile, path, &job->read_options, job->notices, error);
}

bool counts_save_profile(const struct counts_job *job, const struct gmon_profile *profile,
                         GError **error)
{
    cli_progress("writing");
    struct gmon_write_options options = {
        .layout = job->plain ? GMON_LAYOUT_PLAIN : GMON_LAYOUT_WHOLE,
        .histograms = job->one_histogram ? GMON_HISTOGRAMS_FORCE_ONE : GMON_HISTOGRAMS_JOIN,
        .notices = job->notices,
    };
    return gmon_save(profile, options, job->output, error);
}
