/* arcprof record: profiles a command, and all that it starts, without relinking. */
#include "analyzer/cli/cli.h"
#include "analyzer/cli/record/job.h"
#include "analyzer/cli/record/parts.h"
#include "analyzer/cli/record/sum.h"
#include "analyzer/cli/record/target.h"
#include "gmon/write/save.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "Usage: arcprof record [-o FILE] [--] COMMAND [ARGUMENT...]\n"
    "Run COMMAND and write one profile of it and of every process that it starts.\n"
    "Any dynamically linked program gives samples with stacks; one built with -pg\n"
    "also gives call counts. Signals go to COMMAND, and its exit status is returned.\n"
    "\n"
    "  -o, --output=FILE  write FILE instead of gmon.out\n"
    "  -h, --help         show this text\n"
    "\n"
    "ARCPROF_HZ in the environment sets the samples per second, up to 10000.\n";

struct recording {
    char **command;
    const char *output;
    struct stat output_at_start; /* all zero if there was none */
    struct record_job job;
    struct record_parts parts;
};

static const char *default_output(void)
{
    const char *setting = g_getenv("ARCPROF_OUT");
    if (setting && *setting && !strchr(setting, '%'))
        return setting;
    if (setting && *setting)
        cli_say("record writes one file, so the pattern in ARCPROF_OUT is not used; see -o");
    return "gmon.out";
}

/* A long run should not end in the discovery that its profile has nowhere to go. */
static bool check_output(struct recording *recording, GError **error)
{
    const char *path = recording->output;
    if (strcmp(path, "-") == 0)
        return true;
    mode_t mode =
        stat(path, &recording->output_at_start) == 0 ? recording->output_at_start.st_mode : S_IFREG;
    g_autofree char *folder = g_path_get_dirname(path);
    errno = S_ISDIR(mode) ? EISDIR : ENOENT;
    if (!*path || S_ISDIR(mode) || access(S_ISREG(mode) ? folder : path, W_OK) != 0)
        return gmon_fail_errno(error, path, "cannot write (choose another file with -o)");
    return true;
}

static bool was_written_meanwhile(const struct recording *recording)
{
    const struct stat *then = &recording->output_at_start;
    struct stat now;
    return stat(recording->output, &now) == 0 && S_ISREG(now.st_mode) && now.st_size > 0 &&
           (now.st_ino != then->st_ino || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

/* Returns the path written. The profile of a run that overlapped this one is left where it is. */
static char *save(const struct recording *recording, const struct gmon_profile *sum, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(recording->output);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Someone else may hold the folder for good, as `flock . arcprof record` does. */
    for (int tries = 0; tries < 200 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         tries++)
        g_usleep(10000);

    g_autoptr(GString) path = g_string_new(recording->output);
    if (was_written_meanwhile(recording)) {
        while (g_file_test(path->str, G_FILE_TEST_EXISTS))
            g_string_append_printf(path, ".%d", recording->job.command);
        cli_say("another run wrote %s during this one, and that file stays", recording->output);
    }
    bool saved = gmon_save(sum, GMON_LAYOUT_WHOLE, path->str, error);
    if (lock >= 0)
        close(lock);
    return saved ? g_strdup(path->str) : NULL;
}

static char *shell_word(const char *text)
{
    const char *plain = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._+-";
    return text[strspn(text, plain)] == '\0' ? g_strdup(text) : g_shell_quote(text);
}

static void say_how_to_report(const struct gmon_profile *sum, const char *path)
{
    const char *program = GMON_MODULE(sum, GMON_EXECUTABLE)->path;
    g_autofree char *program_word = shell_word(program ? program : "PROGRAM");
    g_autofree char *path_word = shell_word(path);
    cli_say("wrote %s; to see the report: arcprof %s %s", path, program_word, path_word);
}

static void write_profile(struct recording *recording, gint64 elapsed_us)
{
    g_autoptr(GPtrArray) notices = gmon_notices_new();
    g_autoptr(GmonProfile) sum = record_sum(&recording->parts, recording->job.cpu_ns, notices);
    cli_say_notices(notices);
    if (!sum) {
        cli_say("no process loaded the profiler, so %s was not written", recording->output);
        return;
    }
    /* The processes ran side by side, and those that left live files have ended since. */
    sum->run.elapsed_ns = (uint64_t)elapsed_us * 1000;
    sum->run.unfinished = recording->job.still_running;

    GError *error = NULL;
    g_autofree char *path = save(recording, sum, &error);
    if (path) {
        say_how_to_report(sum, path);
    } else {
        cli_fail(error);
        recording->parts.keep = true;
    }
}

static bool record(struct recording *recording, const char *runtime, GError **error)
{
    struct record_parts *parts = &recording->parts;
    if (!record_parts_init(parts, runtime, error))
        return false;
    g_auto(GStrv) environment = record_environment(parts->runtime, parts->folder);
    gint64 start = g_get_monotonic_time();
    if (!record_job_run(&recording->job, recording->command, environment, error))
        return false;
    parts->keep = recording->job.still_running;
    write_profile(recording, g_get_monotonic_time() - start);
    if (recording->job.still_running)
        cli_say("the processes that are still running go on recording in %s", parts->folder);
    else if (parts->keep)
        cli_say("each process's own profile is kept in %s", parts->folder);
    return true;
}

static int run(struct recording *recording)
{
    const char *name = recording->command[0];
    g_autofree char *program = g_find_program_in_path(name);
    if (!program)
        return record_job_refuse(name,
                                 strchr(name, '/') && access(name, F_OK) == 0 ? EACCES : ENOENT);
    GError *error = NULL;
    g_autofree char *runtime = record_find_runtime(&error);
    if (!runtime || !check_output(recording, &error))
        return cli_fail(error);
    const char *obstacle = record_obstacle(program);
    if (obstacle)
        cli_say("%s %s", name, obstacle);

    pid_t keeper = record_job_fork(&recording->job, &error);
    if (keeper > 0) {
        record_job_relay(&recording->job, keeper);
    } else if (keeper == 0) {
        record(recording, runtime, &error);
        record_parts_clear(&recording->parts);
    }
    return error ? cli_fail(error) : record_job_pass_status(&recording->job);
}

int command_record(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"help", no_argument, NULL, 'h'}, {0}};
    struct recording recording = {0};
    for (int option; (option = getopt_long(argc, argv, "+o:h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return CLI_DONE;
        }
        if (option != 'o')
            return cli_bad_usage("record", NULL);
        recording.output = optarg;
    }
    if (optind == argc)
        return cli_bad_usage("record", "record needs a command to run");
    recording.command = argv + optind;
    if (!recording.output)
        recording.output = default_output();
    return run(&recording);
}
