#include "analyzer/cli/inputs.h"

#include "analyzer/base/base_name.h"
#include "analyzer/cli/cli.h"
#include "analyzer/cli/input_errors.h"
#include "analyzer/cli/latest_run.h"
#include "analyzer/record/window.h"
#include "analyzer/symbols/fit.h"
#include "analyzer/symbols/jit.h"
#include "gmon/base/file.h"
#include "gmon/combine/merge.h"

#include <sys/stat.h>

static bool exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Returns GMON_CONTENT_EMPTY for anything but a readable regular file. */
static enum gmon_content content_of(const char *path)
{
    struct gmon_file_head head;
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && gmon_file_read_head(&head, path)
               ? gmon_content_of(head.bytes, head.size)
               : GMON_CONTENT_EMPTY;
}

/* Returns a copy of `path` that lives as long as the call. */
static const char *note_input(const struct cli_call *call, const char *path)
{
    char *copy = g_strdup(path);
    g_ptr_array_add(call->input_paths, copy);
    return copy;
}

static bool open_executable(struct inputs *inputs, const struct cli_call *call, const char *path,
                            GError **error)
{
    cli_progress("reading symbols");
    struct image *image =
        image_open(note_input(call, path), &inputs->image_options, inputs->notices, error);
    if (!image)
        return false;
    inputs->executable = image;
    inputs->read_options.target = image->target;
    inputs->read_options.executable = image->kind;
    if (image->code_count) {
        inputs->read_options.code_start = image->code[0].start;
        inputs->read_options.code_end = image->code[image->code_count - 1].end;
    }
    return true;
}

/* A script has no symbols, but its profile names the programs that it ran. */
static bool open_named_executable(struct inputs *inputs, const struct cli_call *call,
                                  const char *path, const char *first_profile, GError **error)
{
    g_autoptr(GError) failure = NULL;
    return open_executable(inputs, call, path, &failure) ||
           (failure->code == GMON_ERROR_FORMAT && content_of(path) == GMON_CONTENT_SCRIPT) ||
           explain_bad_executable(path, first_profile, failure, error);
}

/* Opens the executable that a profile records, under --sysroot if it is there. A profile that
 * stores the executable's names needs none. */
static bool open_recorded_executable(struct inputs *inputs, const struct cli_call *call,
                                     const struct gmon_profile *profile, const char *path,
                                     GError **error)
{
    const struct gmon_module *module = GMON_MODULE(profile, GMON_EXECUTABLE);
    if (module->names)
        return true;
    g_autofree char *word = cli_quote_path(path);
    if (!module->path)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s is a profile that does not say which program wrote it; name the "
                         "executable first: arcprof EXECUTABLE %s",
                         path, word);
    const char *sysroot = inputs->image_options.sysroot;
    g_autofree char *copy = sysroot ? g_build_filename(sysroot, module->path, NULL) : NULL;
    g_autoptr(GError) failure = NULL;
    return open_executable(inputs, call, copy && exists(copy) ? copy : module->path, &failure) ||
           gmon_fail(error, GMON_ERROR_INPUT,
                     "%s; that program wrote %s, so name a copy of it before the profile",
                     failure->message, path);
}

/* A file that was cut short or damaged still gives what could be read, with a notice. */
static bool accept_partial(struct inputs *inputs, const struct gmon_profile *profile,
                           const GError *failure, GError **error)
{
    bool has_data = profile->arcs->len || profile->histograms->len || profile->frames->len ||
                    profile->basic_blocks->len;
    if (failure->code != GMON_ERROR_CUT || !has_data) {
        g_propagate_error(error, g_error_copy(failure));
        return false;
    }
    gmon_notice(inputs->notices, "%s; the report is partial, from what could be read",
                failure->message);
    return true;
}

static void note_profile(struct inputs *inputs, const struct cli_call *call, const char *path,
                         const struct gmon_profile *profile)
{
    struct input_file file = {note_input(call, path), profile->source};
    g_array_append_val(inputs->files, file);
}

static struct gmon_profile *read_profile(struct inputs *inputs, const struct cli_call *call,
                                         const char *path, GError **error)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    g_autoptr(GError) failure = NULL;
    const GByteArray *bytes = inputs->profile_bytes;
    bool is_whole =
        bytes ? gmon_read_bytes(profile, path, bytes->data, bytes->len, &inputs->read_options,
                                inputs->notices, &failure)
              : gmon_read_file(profile, path, &inputs->read_options, inputs->notices, &failure);
    if (!is_whole && !accept_partial(inputs, profile, failure, error))
        return NULL;
    jit_add_modules(profile, inputs->notices);
    note_profile(inputs, call, path, profile);
    return g_steal_pointer(&profile);
}

/* Reads the first profile. A console log and a dump of the same run's memory make one profile, and
 * `count` then becomes 1. */
static struct gmon_profile *read_first_profile(struct inputs *inputs, const struct cli_call *call,
                                               char *const *paths, size_t *count, GError **error)
{
    g_autoptr(GmonProfile) pair = *count == 2 ? gmon_profile_new() : NULL;
    g_autoptr(GError) failure = NULL;
    if (!pair || (!gmon_read_pair(pair, (const char *const *)paths, &inputs->read_options,
                                  inputs->notices, &failure) &&
                  !failure))
        return read_profile(inputs, call, paths[0], error);
    if (failure && !accept_partial(inputs, pair, failure, error))
        return NULL;
    note_profile(inputs, call, paths[0], pair);
    note_input(call, paths[1]);
    *count = 1;
    return g_steal_pointer(&pair);
}

/* Refuses a profile of another program. With no executable, it must record its own. */
static bool check_fit(const struct inputs *inputs, const struct fit *fit,
                      struct gmon_profile *profile, const char *path, GError **error)
{
    if (fit->image)
        return fit_profile(fit, profile, path, inputs->notices, error);
    const struct gmon_module *module = GMON_MODULE(profile, GMON_EXECUTABLE);
    return module->path || module->names ||
           gmon_fail(error, GMON_ERROR_INPUT,
                     "%s does not say which program wrote it; name that program's executable first",
                     path);
}

/* `inputs->profile` holds the first file, and is replaced by the sum of all. `any_program` is as in
 * struct gmon_merge_options. */
static bool add_profiles(struct inputs *inputs, const struct cli_call *call, bool any_program,
                         char *const *paths, size_t count, GError **error)
{
    struct fit fit = inputs->executable ? fit_prepare(inputs->executable) : (struct fit){0};
    if (count == 1)
        return check_fit(inputs, &fit, inputs->profile, paths[0], error);
    struct gmon_merge *merge =
        gmon_merge_new((struct gmon_merge_options){.processes_apart = inputs->processes_apart,
                                                   .threads_apart = inputs->threads_apart,
                                                   .any_program = any_program});
    bool added = true;
    for (size_t i = 0; added && i < count; i++) {
        g_autoptr(GmonProfile) profile = i == 0 ? g_steal_pointer(&inputs->profile)
                                                : read_profile(inputs, call, paths[i], error);
        added = profile && check_fit(inputs, &fit, profile, paths[i], error) &&
                gmon_merge_add(merge, profile, 1, paths[i], error);
    }
    inputs->profile = gmon_merge_finish(merge, inputs->notices);
    return added;
}

/* `named` tells whether the user named an executable or a script, which is then open already. */
static bool load_profiles(struct inputs *inputs, const struct cli_call *call, bool named,
                          char *const *paths, size_t count, GError **error)
{
    cli_progress("reading profiles");
    inputs->profile = read_first_profile(inputs, call, paths, &count, error);
    if (!inputs->profile ||
        (!named && !open_recorded_executable(inputs, call, inputs->profile, paths[0], error)))
        return false;
    /* A file that fits the executable holds it, whichever program its run began with. */
    if (!add_profiles(inputs, call, named || inputs->executable, paths, count, error))
        return false;
    inputs->program =
        program_new(inputs->executable, inputs->profile, &inputs->image_options, inputs->notices);
    return true;
}

static void start_loading(struct inputs *inputs, const struct cli_call *call)
{
    inputs->notices = call->notices;
    inputs->image_options.ask_debuginfod = !inputs->offline;
    inputs->files = g_array_new(false, false, sizeof(struct input_file));
    /* Each library and its debug file stay open, and a program may have loaded hundreds. */
    record_raise_descriptor_limit();
}

bool inputs_load(struct inputs *inputs, const struct cli_call *call, const char *executable,
                 char *const *profiles, size_t profile_count, GError **error)
{
    start_loading(inputs, call);
    return (!executable || open_named_executable(inputs, call, executable, profiles[0], error)) &&
           load_profiles(inputs, call, executable != NULL, profiles, profile_count, error);
}

static bool load_latest_run(struct inputs *inputs, const struct cli_call *call,
                            const char *executable, GError **error)
{
    start_loading(inputs, call);
    if (!open_named_executable(inputs, call, executable, NULL, error))
        return false;
    bool classic = inputs->classic_defaults;
    g_autofree char *path =
        classic && exists(CLASSIC_PROFILE)
            ? NULL
            : latest_run(inputs->executable, &inputs->read_options, inputs->notices);
    if (!path && !classic)
        return explain_missing_profile(inputs->executable, error);
    if (!path)
        path = g_strdup(CLASSIC_PROFILE);
    return load_profiles(inputs, call, true, &path, 1, error);
}

/* True if the latest run in this folder records its program, and that is not called a.out. */
static bool latest_run_is_of_another_program(const struct gmon_read_options *options)
{
    g_autofree char *latest = latest_run(NULL, options, NULL);
    g_autoptr(GmonProfile) profile = latest ? peek_at_profile(latest, options) : NULL;
    const char *program = profile ? GMON_MODULE(profile, GMON_EXECUTABLE)->path : NULL;
    return program && strcmp(base_name(program), "a.out") != 0;
}

/* With no operands the executable is a.out, as in gprof. If there is none, or it is only left over
 * from other work, a run that records its program is enough. */
static bool load_defaults(struct inputs *inputs, const struct cli_call *call, GError **error)
{
    if (exists("a.out") || call->as_gprof) {
        struct inputs settings = *inputs;
        if (load_latest_run(inputs, call, "a.out", error))
            return true;
        if (call->as_gprof || !latest_run_is_of_another_program(&settings.read_options))
            return false;
        g_clear_error(error);
        g_ptr_array_set_size(call->notices, 0);
        gmon_notice(call->notices, "a.out is ignored, since the latest run is of another program");
        inputs_clear(inputs);
        *inputs = settings;
    }
    if (inputs->classic_defaults && (exists("l.out") || exists(CLASSIC_PROFILE)))
        return load_latest_run(inputs, call, exists("l.out") ? "l.out" : "a.out", error);
    g_autofree char *latest = latest_run(NULL, &inputs->read_options, call->notices);
    if (!latest)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "there is no " DEFAULT_PROFILE " here; make one with 'arcprof record "
                         "COMMAND', name a profile, or try 'arcprof --help'");
    return inputs_load(inputs, call, NULL, &latest, 1, error);
}

/* Only arcprof's own files record their program, and they have a magic number. A pipe cannot be
 * looked into first, but an executable never comes through one. */
bool inputs_start_with_profile(const char *first, const char *second)
{
    struct stat status;
    if (second && content_of(second) == GMON_CONTENT_EXECUTABLE)
        return false; /* The two are swapped, which explain_bad_executable() explains. */
    enum gmon_content content = content_of(first);
    return strcmp(first, "-") == 0 || content == GMON_CONTENT_PROFILE ||
           content == GMON_CONTENT_GZIP /* which the reader explains */ ||
           (stat(first, &status) == 0 && S_ISFIFO(status.st_mode));
}

bool inputs_open(struct inputs *inputs, const struct cli_call *call, GError **error)
{
    char *const *operands = call->operands;
    size_t count = call->operand_count;
    if (count == 0)
        return load_defaults(inputs, call, error);
    if (inputs_start_with_profile(operands[0], operands[1]))
        return inputs_load(inputs, call, NULL, operands, count, error);
    return count == 1 ? load_latest_run(inputs, call, operands[0], error)
                      : inputs_load(inputs, call, operands[0], operands + 1, count - 1, error);
}

void inputs_clear(struct inputs *inputs)
{
    if (!inputs->program)
        image_close(inputs->executable);
    inputs->executable = NULL;
    g_clear_pointer(&inputs->program, program_free);
    g_clear_pointer(&inputs->profile, gmon_profile_free);
    g_clear_pointer(&inputs->files, g_array_unref);
}
