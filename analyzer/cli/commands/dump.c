/* arcprof dump: the records of a profile, as text. */
#include "analyzer/report/dump.h"
#include "analyzer/cli/cli.h"
#include "analyzer/cli/latest_run.h"
#include "analyzer/cli/read_options.h"

static int dump_file(const struct cli_call *call, const char *path,
                     const struct gmon_read_options *options)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    GError *error = NULL;
    if (gmon_read_file(profile, path, options, call->notices, &error) ||
        error->code == GMON_ERROR_CUT)
        report_write_dump(profile, path, stdout);
    return cli_finish(call, error);
}

static int run_dump(void *request, const struct cli_call *call)
{
    if (call->operand_count == 0) {
        g_autofree char *latest = latest_run(NULL, request, call->notices);
        return dump_file(call, latest ? latest : DEFAULT_PROFILE, request);
    }
    int status = CLI_DONE;
    for (size_t i = 0; i < call->operand_count && status == CLI_DONE; i++)
        status = dump_file(call, call->operands[i], request);
    return status;
}

const struct cli_command command_dump = {
    .name = "dump",
    .summary = "a profile's records, as text",
    .introduction = "Usage: arcprof dump [OPTIONS] [PROFILE...]\n"
                    "Prints what each profile holds, one record a line. Needs no executable.\n"
                    "The default is the latest run: gmon.out, or a live file.\n",
    .sections = (const struct cli_section[]){{"Options:", read_options, 0}, {0}},
    .request_size = sizeof(struct gmon_read_options),
    .run = run_dump,
};
