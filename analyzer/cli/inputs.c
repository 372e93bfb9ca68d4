#include "analyzer/cli/inputs.h"

#include "analyzer/cli/advice.h"
#include "analyzer/cli/cli.h"
#include "analyzer/cli/file_kind.h"
#include "analyzer/cli/latest_run.h"
#include "analyzer/symbols/fit.h"
#include "gmon/combine/merge.h"

#include <sys/resource.h>
#include <sys/stat.h>

/* A script has no symbols, but its profile names the programs that it ran. */
static bool open_executable(struct inputs *inputs, const char *path, const char *first_profile,
                            GError **error)
{
    g_autoptr(GError) failure = NULL;
    struct image *image = image_open(path, &inputs->image_options, inputs->notices, &failure);
    if (!image && failure->code == GMON_ERROR_FORMAT && file_is_script(path))
        return true;
    if (!image)
        return advice_on_executable(path, first_profile, failure, error);
    inputs->executable = image;
    inputs->read_options.target = image->target;
    inputs->read_options.executable = image->kind;
    if (image->code_count) {
        inputs->read_options.code_start = image->code[0].start;
        inputs->read_options.code_end = image->code[image->code_count - 1].end;
    }
    return true;
}

/* What is whole in a file that was cut short still counts. */
static struct gmon_profile *read_profile(struct inputs *inputs, const char *path, GError **error)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    g_autoptr(GError) failure = NULL;
    if (!gmon_read_file(profile, path, &inputs->read_options, inputs->notices, &failure)) {
        bool has_data = profile->arcs->len || profile->histograms->len || profile->frames->len ||
                        profile->basic_blocks->len;
        if (failure->code != GMON_ERROR_CUT || !has_data) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
        gmon_notice(inputs->notices, "%s; the report is partial, from what came before",
                    failure->message);
    }
    struct input_file file = {g_strdup(path), profile->source};
    g_array_append_val(inputs->files, file);
    return g_steal_pointer(&profile);
}

static struct gmon_profile *read_fitting(struct inputs *inputs, const struct fit *fit,
                                         const char *path, GError **error)
{
    g_autoptr(GmonProfile) profile = read_profile(inputs, path, error);
    if (!profile)
        return NULL;
    bool fits = fit->image
                    ? fit_profile(fit, profile, path, inputs->notices, error)
                    : GMON_MODULE(profile, GMON_EXECUTABLE)->path ||
                          gmon_fail(error, GMON_ERROR_INPUT,
                                    "%s does not say which program wrote it; name that program, "
                                    "not the script that ran it",
                                    path);
    return fits ? g_steal_pointer(&profile) : NULL;
}

static bool read_sum(struct inputs *inputs, char *const *paths, size_t count, GError **error)
{
    struct fit fit = inputs->executable ? fit_prepare(inputs->executable) : (struct fit){0};
    if (count == 1) {
        inputs->profile = read_fitting(inputs, &fit, paths[0], error);
        return inputs->profile != NULL;
    }
    /* Each file is known to hold the executable, whichever program its run began with. */
    struct gmon_merge *merge =
        gmon_merge_new((struct gmon_merge_options){.processes_apart = inputs->processes_apart,
                                                   .threads_apart = inputs->threads_apart,
                                                   .any_program = true});
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        g_autoptr(GmonProfile) profile = read_fitting(inputs, &fit, paths[i], error);
        done = profile && gmon_merge_add(merge, profile, 1, paths[i], error);
    }
    inputs->profile = gmon_merge_finish(merge, inputs->notices);
    return done;
}

/* Each library and its debug file stay open, and a program may have loaded hundreds. */
static void allow_many_open_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

bool inputs_load(struct inputs *inputs, const char *executable, char *const *profiles,
                 size_t profile_count, GError **error)
{
    inputs->files = g_array_new(false, false, sizeof(struct input_file));
    allow_many_open_files();
    cli_progress("reading symbols");
    if (!open_executable(inputs, executable, profile_count ? profiles[0] : NULL, error))
        return false;

    cli_progress("reading profiles");
    g_autofree char *latest = NULL;
    if (profile_count == 0) {
        latest = latest_run(inputs->executable, &inputs->read_options, inputs->notices);
        if (!latest)
            return advice_on_missing_profile(inputs->executable, error);
        profiles = &latest;
        profile_count = 1;
    }
    if (!read_sum(inputs, profiles, profile_count, error))
        return false;
    inputs->program =
        program_new(inputs->executable, inputs->profile, &inputs->image_options, inputs->notices);
    return true;
}

void inputs_clear(struct inputs *inputs)
{
    if (!inputs->program)
        image_close(inputs->executable);
    inputs->executable = NULL;
    g_clear_pointer(&inputs->program, program_free);
    g_clear_pointer(&inputs->profile, gmon_profile_free);
    for (guint i = 0; inputs->files && i < inputs->files->len; i++)
        g_free(g_array_index(inputs->files, struct input_file, i).path);
    g_clear_pointer(&inputs->files, g_array_unref);
}

static bool is_same_file(const char *path, const struct stat *other)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_dev == other->st_dev &&
           status.st_ino == other->st_ino;
}

bool inputs_spared(const struct inputs *inputs, const char *output, GError **error)
{
    struct stat status;
    if (strcmp(output, "-") == 0 || stat(output, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    bool is_input = inputs->executable && is_same_file(inputs->executable->path, &status);
    for (guint i = 0; i < inputs->files->len; i++)
        is_input |= is_same_file(g_array_index(inputs->files, struct input_file, i).path, &status);
    if (is_input)
        return gmon_fail(error, GMON_ERROR_USAGE,
                         "%s is one of the inputs; give --output another name", output);
    return output_spares_executables(output, error);
}
