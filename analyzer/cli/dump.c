/* arcprof dump: the records of a profile, as text. */
#include "analyzer/report/dump.h"
#include "analyzer/cli/cli.h"
#include "analyzer/cli/read_options.h"

static const char help[] =
    "Usage: arcprof dump [OPTIONS] [PROFILE...]\n"
    "Prints what each profile (default gmon.out) holds, one record a line. Needs no executable.\n"
    "\n" READ_OPTIONS_HELP;

static int dump_file(const char *path, const struct gmon_read_options *options)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    g_autoptr(GPtrArray) notices = gmon_notices_new();
    GError *error = NULL;
    if (gmon_read_file(profile, path, options, notices, &error) || error->code == GMON_ERROR_CUT)
        report_write_dump(profile, path, stdout);
    cli_say_notices(notices);
    return error ? cli_fail(error) : CLI_DONE;
}

int command_dump(int argc, char **argv)
{
    static const struct option long_options[] = {
        READ_LONG_OPTIONS, {"help", no_argument, NULL, 'h'}, {0}};
    struct gmon_read_options options = {0};
    for (int option; (option = getopt_long(argc, argv, "h", long_options, NULL)) != -1;) {
        GError *error = NULL;
        if (option == 'h') {
            fputs(help, stdout);
            return CLI_DONE;
        }
        if (!is_read_option(option))
            return cli_bad_usage("dump", NULL);
        if (!set_read_option(&options, option, optarg, &error))
            return cli_fail(error);
    }
    int status = optind == argc ? dump_file("gmon.out", &options) : CLI_DONE;
    for (int i = optind; i < argc && status == CLI_DONE; i++)
        status = dump_file(argv[i], &options);
    return status;
}
