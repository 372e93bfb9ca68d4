/* arcprof pack: stores the names in a profile, so that it opens with no binary. */
#include "analyzer/resolve/pack.h"

#include "analyzer/cli/cli.h"
#include "analyzer/cli/graph_options.h"
#include "analyzer/cli/name_advice.h"
#include "analyzer/cli/read_options.h"
#include "gmon/write/output.h"
#include "gmon/write/save.h"

struct pack_request {
    const char *output;
    struct inputs inputs;
};

static const struct cli_option options[] = {
    {'o', "output", "FILE", "the profile to write; it may be one of the inputs",
     CLI_FIELD(struct pack_request, output)},
    {'S', "external-symbol-table", "FILE", "take the executable's symbols from an nm listing",
     CLI_FIELD(struct pack_request, inputs.image_options.symbol_listing), .names_input = true},
    {0},
};

static const struct cli_section sections[] = {
    {"Options:", options, 0},
    {NULL, symbol_options, offsetof(struct pack_request, inputs.image_options)},
    {NULL, read_options, offsetof(struct pack_request, inputs.read_options)},
    {0},
};

static bool pack(struct pack_request *request, const struct cli_call *call, GError **error)
{
    struct inputs *inputs = &request->inputs;
    /* A later report may ask for any thread or process, so the sum pools none. */
    inputs->processes_apart = inputs->threads_apart = true;
    if (!gmon_output_check(request->output, GMON_OUTPUT_PROFILE, error) ||
        !inputs_open(inputs, call, error) || !check_for_names(inputs, error))
        return false;
    if (inputs->profile->partial)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s was not written, since a profile is cut short", request->output);
    cli_progress("looking up names");
    if (!pack_profile(inputs->profile, inputs->program, PACK_THOROUGHLY, call->notices, error))
        return false;
    cli_progress("writing the profile");
    struct gmon_write_options write = {.layout = GMON_LAYOUT_WHOLE, .notices = call->notices};
    return gmon_save(inputs->profile, write, request->output, error);
}

static int run_pack(void *target, const struct cli_call *call)
{
    struct pack_request *request = target;
    if (!request->output)
        return cli_bad_usage("pack", "name the profile to write with -o FILE");
    GError *error = NULL;
    pack(request, call, &error);
    int status = cli_finish(call, error);
    inputs_clear(&request->inputs);
    return status;
}

const struct cli_command command_pack = {
    .name = "pack",
    .summary = "store names in a profile, so that it needs no executable",
    .introduction =
        "Usage: arcprof pack [OPTIONS] -o FILE [EXE] [PROFILE...]\n"
        "Adds the profiles up, and stores the names of functions, files and lines in the "
        "sum.\nReports of it then need no executable or library. It holds no source text.\n",
    .sections = sections,
    .request_size = sizeof(struct pack_request),
    .run = run_pack,
};
