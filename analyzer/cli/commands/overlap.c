/* arcprof overlap: how alike two workloads are. */
#include "gmon/gcda/overlap.h"
#include "analyzer/cli/cli.h"
#include "analyzer/cli/commands/counts.h"
#include "analyzer/cli/inputs.h"
#include "analyzer/report/overlap_text.h"
#include "analyzer/resolve/module/module.h"
#include "gmon/combine/compatible.h"
#include "gmon/combine/profile_overlap.h"

struct overlap_request {
    struct counts_job job;
    struct overlap_layout layout;
    double hot_threshold;
    const char *executable; /* NULL if none was named */
    const struct cli_call *call;
};

static void print_main_result(const struct gmon_overlap *overlap,
                              const struct overlap_layout *layout)
{
    overlap_write_statistics(overlap, layout, stdout);
    printf("Program level overlap result is %.2f%%\n", 100 * gmon_overlap_result(overlap));
}

static bool compare_trees(const struct overlap_request *request, GError **error)
{
    const struct counts_job *job = &request->job;
    g_autoptr(GcdaTree) first = counts_new_tree(job);
    g_autoptr(GcdaTree) second = counts_new_tree(job);
    if (!counts_add_to_tree(job, first, job->inputs[0], 1, error) ||
        !counts_add_to_tree(job, second, job->inputs[1], 1, error) ||
        !counts_check_tree(first, error) || !counts_check_tree(second, error))
        return false;
    g_autoptr(GmonOverlap) overlap = gcda_overlap(first, second, request->hot_threshold, error);
    if (!overlap)
        return false;
    cli_progress(NULL);
    overlap_write_details(overlap, &request->layout, stdout);
    print_main_result(overlap, &request->layout);
    return true;
}

/* The functions of one profile, from its binaries or its stored names. */
struct functions {
    const struct gmon_profile *profile;
    struct module *modules; /* one for each of the profile's, opened on first use */
    GPtrArray *notices;
};

static struct functions functions_of(const struct inputs *loaded, GPtrArray *notices)
{
    const struct gmon_profile *profile = loaded->profile;
    struct functions functions = {profile, g_new(struct module, profile->modules->len), notices};
    for (guint i = 0; i < profile->modules->len; i++)
        module_init(&functions.modules[i], profile, loaded->program, i);
    return functions;
}

static void functions_clear(struct functions *functions)
{
    for (guint i = 0; i < functions->profile->modules->len; i++)
        module_clear(&functions->modules[i]);
    g_free(functions->modules);
}

/* Returns NULL if `index` names no module. */
static const struct module *open_module(const struct functions *functions, uint32_t index)
{
    if (index >= functions->profile->modules->len)
        return NULL;
    if (functions->modules[index].origin == MODULE_UNOPENED)
        module_open(&functions->modules[index], functions->profile, functions->notices);
    return &functions->modules[index];
}

/* A compiler's clone counts as its function. */
static bool find_function(void *functions, uint32_t index, uint64_t *address)
{
    const struct module *module = open_module(functions, index);
    uint32_t symbol = module ? module_symbol_at(module, *address) : GMON_NONE;
    if (symbol != GMON_NONE)
        *address = module->symbols[module->symbols[symbol].parent].address;
    return symbol != GMON_NONE;
}

static char *name_function(void *functions, uint32_t index, uint64_t address)
{
    const struct module *module = open_module(functions, index);
    uint32_t symbol = module_symbol_at(module, address);
    if (symbol == GMON_NONE)
        return NULL;
    g_autofree char *name =
        g_strndup(module->symbols[symbol].name, module->symbols[symbol].base_length);
    return g_strdup(module_readable_name(module, name, address, NULL));
}

static bool load_profile(const struct overlap_request *request, char **path, struct inputs *loaded,
                         GError **error)
{
    const struct counts_job *job = &request->job;
    *loaded = (struct inputs){.read_options = job->read_options};
    if (request->executable)
        return inputs_load(loaded, request->call, request->executable, path, 1, error) &&
               (!loaded->profile->partial ||
                gmon_fail(error, GMON_ERROR_CUT, "%s: only whole profiles can be compared", *path));
    loaded->profile = gmon_profile_new();
    if (!counts_read_profile(job, *path, loaded->profile, error))
        return false;
    loaded->program = program_new(NULL, loaded->profile, &loaded->image_options, job->notices);
    return true;
}

static bool has_counts(const struct gmon_overlap *overlap)
{
    return overlap->functions->len > 0;
}

/* Prints the overlap of time and of calls. The main result is that of the calls, as it is of the
 * arcs for .gcda files, unless the profiles have only samples. */
static void print_profile_overlap(const struct overlap_request *request,
                                  const struct inputs loaded[2])
{
    struct functions functions[2];
    bool by_function = true;
    for (int side = 0; side < 2; side++) {
        functions[side] = functions_of(&loaded[side], request->job.notices);
        by_function &= open_module(&functions[side], GMON_EXECUTABLE)->symbol_count > 0;
    }
    struct gmon_overlap_input inputs[2];
    for (int side = 0; side < 2; side++)
        inputs[side] =
            (struct gmon_overlap_input){loaded[side].profile, by_function ? find_function : NULL,
                                        name_function, &functions[side]};
    g_autoptr(GmonOverlap) time = gmon_time_overlap(inputs, request->hot_threshold);
    g_autoptr(GmonOverlap) calls = gmon_call_overlap(inputs, request->hot_threshold);
    functions_clear(&functions[0]);
    functions_clear(&functions[1]);
    struct overlap_layout layout = request->layout;
    layout.of_modules = true;
    cli_progress(NULL);
    if (has_counts(time)) {
        fputs(layout.functions || layout.files ? "Time:\n" : "", stdout);
        overlap_write_details(time, &layout, stdout);
        printf("Time overlap, by %s, is %.2f%%\n", by_function ? "function" : "address",
               100 * gmon_overlap_result(time));
    }
    if (has_counts(calls)) {
        fputs(layout.functions || layout.files ? "\nCalls:\n" : "", stdout);
        overlap_write_details(calls, &layout, stdout);
        printf("Call overlap, by call site, is %.2f%%\n", 100 * gmon_overlap_result(calls));
    }
    print_main_result(has_counts(calls) ? calls : time, &layout);
}

static bool compare_profiles(const struct overlap_request *request, GError **error)
{
    char **paths = request->job.inputs;
    struct inputs loaded[2] = {0};
    bool comparable = load_profile(request, &paths[0], &loaded[0], error) &&
                      load_profile(request, &paths[1], &loaded[1], error) &&
                      gmon_check_same_unit(loaded[0].profile, loaded[1].profile, paths[1], error) &&
                      gmon_check_same_build(loaded[0].profile, loaded[1].profile, paths[1], error);
    if (comparable)
        print_profile_overlap(request, loaded);
    inputs_clear(&loaded[0]);
    inputs_clear(&loaded[1]);
    return comparable;
}

static bool set_threshold(void *target, const struct cli_setting *setting, GError **error)
{
    struct gmon_fraction share;
    if (!gmon_fraction_parse("the share of -t", setting->argument, &share, error))
        return false;
    *(double *)target = (double)share.numerator / (double)share.denominator;
    return true;
}

static const struct cli_option options[] = {
    {'f', "function", NULL, "list each function, with its share of A and of B",
     CLI_FIELD(struct overlap_request, layout.functions)},
    {'o', "object", NULL, "list each .gcda file or module, with its share of A and of B",
     CLI_FIELD(struct overlap_request, layout.files)},
    {'F', "fullname", NULL, "print whole paths",
     CLI_FIELD(struct overlap_request, layout.full_names)},
    {'h', "hotonly", NULL, "list hot functions and files alone",
     CLI_FIELD(struct overlap_request, layout.hot_only)},
    {'t', "hot_threshold", "X", "hot: some counter has this share of the total (0.005)",
     .set = set_threshold, .offset = offsetof(struct overlap_request, hot_threshold)},
    COUNTS_VERBOSE_OPTION,
    {0},
};

static const struct cli_section sections[] = {
    {"Options:", options, 0},
    {"For profiles:", read_options, offsetof(struct counts_job, read_options)},
    {0},
};

static int run_overlap(void *target, const struct cli_call *call)
{
    struct overlap_request *request = target;
    request->call = call;
    if (call->operand_count == 3)
        request->executable = call->operands[0];
    else if (call->operand_count != 2)
        return cli_bad_usage("overlap", "name the two profiles or folders to compare");
    GError *error = NULL;
    if (!counts_set_inputs(&request->job, call, 2, &error))
        return cli_fail(error);
    if (request->executable && request->job.kind != COUNTS_PROFILES)
        return cli_bad_usage("overlap", "name just two inputs: EXE goes only with profiles");
    cli_progress("comparing");
    if (request->job.kind == COUNTS_PROFILES)
        compare_profiles(request, &error);
    else
        compare_trees(request, &error);
    return cli_finish(call, error);
}

const struct cli_command command_overlap = {
    .name = "overlap",
    .summary = "how alike two workloads are",
    .introduction =
        "Usage: arcprof overlap [OPTIONS] [EXE] A B\n"
        "Tell how alike two profiles, folders of .gcda files or single .gcda files are, from 0 to\n"
        "100%. Profiles are compared by calls and by time; EXE is needed for their functions only\n"
        "if they record neither its names nor its path.\n",
    .sections = sections,
    .request_size = sizeof(struct overlap_request),
    .defaults = &(const struct overlap_request){.hot_threshold = 0.005},
    .run = run_overlap,
};
