/* arcprof prof: the classic flat profile. */
#include "analyzer/report/prof/prof.h"

#include "analyzer/cli/cli.h"
#include "analyzer/cli/inputs.h"
#include "analyzer/cli/read_options.h"
#include "analyzer/resolve/resolve.h"

struct prof_request {
    struct prof_options options;
    struct inputs inputs;
};

static const struct cli_option options[] = {
    {'a', NULL, NULL, "list the local symbols of l.out and COFF too, as for ELF and PE",
     CLI_FIELD(struct prof_options, local_symbols)},
    {'b', NULL, NULL, "list the bins that have ticks, in place of the summary",
     CLI_FIELD(struct prof_options, bins)},
    {'c', NULL, NULL, "list the call records, in place of the summary",
     CLI_FIELD(struct prof_options, calls)},
    {'s', NULL, NULL, "print how much stack was used", CLI_FIELD(struct prof_options, stack)},
    {0},
};

static const struct cli_section sections[] = {
    {"Options:", options, offsetof(struct prof_request, options)},
    {NULL, read_options, offsetof(struct prof_request, inputs.read_options)},
    {0},
};

static bool write_report(struct prof_request *request, const struct cli_call *call, GError **error)
{
    struct inputs *inputs = &request->inputs;
    inputs->classic_defaults = true;
    if (!inputs_open(inputs, call, error))
        return false;
    g_autoptr(ResolvedProfile) profile =
        resolve_profile(inputs->profile, inputs->program,
                        &(struct resolve_options){.no_callers = true}, call->notices, error);
    if (!profile)
        return false;
    const struct module *module = resolved_module(profile, profile->named_module);
    if (module->symbol_count == 0 || (module->stripped && !inputs->profile->run.recorded))
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s has no symbols; name an executable that is not stripped",
                         inputs->executable ? inputs->executable->path : module->name);
    g_autoptr(Selection) selection = selection_new(profile, &(struct selection_options){0}, error);
    cli_progress(NULL);
    if (selection)
        report_write_prof(selection, &request->options, stdout);
    return selection;
}

static int run_prof(void *target, const struct cli_call *call)
{
    struct prof_request *request = target;
    struct inputs *inputs = &request->inputs;
    if (call->operand_count > 2)
        return cli_bad_usage("prof", "prof takes one profile; add several up with 'arcprof merge'");
    GError *error = NULL;
    bool written = write_report(request, call, &error);
    int status = cli_finish(call, error);
    if (written && inputs->profile->partial)
        status = CLI_BAD_INPUT;
    inputs_clear(inputs);
    return status;
}

const struct cli_command command_prof = {
    .name = "prof",
    .summary = "the flat profile of the classic prof",
    .introduction =
        "Usage: arcprof prof [-abcs] [EXE] [PROFILE]\n"
        "Prints each function's share of the time, its calls and the milliseconds per call.\n"
        "EXE is a.out (or l.out) and PROFILE is mon.out (or the latest run) unless named.\n",
    .sections = sections,
    .request_size = sizeof(struct prof_request),
    .run = run_prof,
};
