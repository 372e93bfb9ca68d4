/* arcprof prof: the classic flat profile. */
#include "analyzer/report/prof.h"

#include "analyzer/cli/cli.h"
#include "analyzer/cli/inputs.h"
#include "analyzer/cli/latest_run.h"
#include "analyzer/cli/read_options.h"

static const char help[] =
    "Usage: arcprof prof [-abcs] [EXE [PROFILE]]\n"
    "Prints each function's share of the time, its calls and the milliseconds per call.\n"
    "EXE is a.out (or l.out) and PROFILE is mon.out (or gmon.out) unless named.\n"
    "\n"
    "  -a                   list the local symbols of l.out and COFF too, as for ELF and PE\n"
    "  -b                   list the bins that have ticks, in place of the summary\n"
    "  -c                   list the call records, in place of the summary\n"
    "  -s                   print how much stack was used\n" READ_OPTIONS_HELP
    "  -h, --help           print this help\n";

static bool exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool load(struct inputs *inputs, char *const *operands, size_t count, GError **error)
{
    const char *executable = count > 0 ? operands[0] : "a.out";
    if (count == 0 && !exists("a.out") && exists("l.out"))
        executable = "l.out";
    char mon_out[] = "mon.out";
    char *profile = count > 1 ? operands[1] : mon_out;
    bool latest_run = count < 2 && !exists(mon_out) && exists(DEFAULT_PROFILE);
    if (!inputs_load(inputs, executable, &profile, latest_run ? 0 : 1, error))
        return false;
    const struct image *image = inputs->executable;
    return (image && image->symbol_count > 0 && !image->stripped) ||
           gmon_fail(error, GMON_ERROR_INPUT,
                     "%s has no symbols; name an executable that is not stripped", executable);
}

static int print_report(struct inputs *inputs, const struct prof_options *options,
                        char *const *operands, size_t count)
{
    g_autoptr(GPtrArray) notices = gmon_notices_new();
    inputs->notices = notices;
    GError *error = NULL;
    bool loaded = load(inputs, operands, count, &error);
    cli_progress(NULL);
    if (loaded)
        report_write_prof(inputs->profile, inputs->program, inputs->executable, options, notices,
                          stdout);
    cli_say_notices(notices);
    int status = !loaded ? cli_fail(error) : inputs->profile->partial ? CLI_BAD_INPUT : CLI_DONE;
    inputs_clear(inputs);
    return status;
}

int command_prof(int argc, char **argv)
{
    static const struct option long_options[] = {
        READ_LONG_OPTIONS, {"help", no_argument, NULL, 'h'}, {0}};
    struct inputs inputs = {0};
    struct prof_options options = {0};
    for (int option; (option = getopt_long(argc, argv, "abcsh", long_options, NULL)) != -1;) {
        GError *error = NULL;
        switch (option) {
        case 'a':
            options.local_symbols = true;
            break;
        case 'b':
            options.bins = true;
            break;
        case 'c':
            options.calls = true;
            break;
        case 's':
            options.stack = true;
            break;
        case 'h':
            fputs(help, stdout);
            return CLI_DONE;
        default:
            if (!is_read_option(option))
                return cli_bad_usage("prof", NULL);
            if (!set_read_option(&inputs.read_options, option, optarg, &error))
                return cli_fail(error);
        }
    }
    if (argc - optind > 2)
        return cli_bad_usage("prof", "prof takes one profile; add several up with 'arcprof merge'");
    return print_report(&inputs, &options, argv + optind, (size_t)(argc - optind));
}
