/* arcprof record: profiles a command or a running process, and all that it starts. */
#include "analyzer/cli/cli.h"
#include "analyzer/cli/commands/top.h"
#include "analyzer/record/attachment.h"
#include "analyzer/record/recording.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* The exit statuses of a shell. */
enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, SIGNALLED = 128 };

enum { SHORTEST_DURATION_US = 1000, LONGEST_SECONDS = 1000000000 };

struct record_request {
    const char *output; /* NULL if not given */
    bool counts_calls;
    struct call_choice calls;
    struct record_period period;
    GArray *pids; /* pid_t; NULL if none was given */
};

static bool set_calls(void *target, const struct cli_setting *setting, GError **error)
{
    struct record_request *request = target;
    request->counts_calls = true;
    if (!setting->argument)
        return true;
    if (strcmp(setting->argument, "all") == 0)
        return request->calls.all = true;
    g_autofree char *earlier = request->calls.names ? g_strjoinv(",", request->calls.names) : NULL;
    g_autofree char *list = g_strjoin(",", setting->argument, earlier, NULL);
    g_strfreev(request->calls.names);
    request->calls.names = g_strsplit(list, ",", 0);
    return (*setting->argument &&
            !g_strv_contains((const char *const *)request->calls.names, "")) ||
           gmon_fail(error, GMON_ERROR_USAGE, "%s=%s: give 'all', or names such as libz,libfoo",
                     setting->name, setting->argument);
}

static bool set_seconds(void *target, const struct cli_setting *setting, GError **error)
{
    double seconds;
    if (!cli_parse_seconds(setting, setting->option->value / 1e6, LONGEST_SECONDS, &seconds, error))
        return false;
    *(gint64 *)target = (gint64)(seconds * G_USEC_PER_SEC);
    return true;
}

/* The runtime takes its settings from the environment, which the command inherits. */
static bool set_rate(void *target, const struct cli_setting *setting, GError **error)
{
    (void)target;
    uint64_t rate;
    return cli_parse_uint(setting, 1, RECORD_HIGHEST_RATE, &rate, error) &&
           g_setenv("ARCPROF_HZ", setting->argument, true);
}

/* Spaces and newlines separate too, so that the output of pidof or pgrep will do. */
static bool add_pids(void *target, const struct cli_setting *setting, GError **error)
{
    GArray **pids = target;
    if (!*pids)
        *pids = g_array_new(false, false, sizeof(pid_t));
    g_auto(GStrv) words = g_strsplit_set(*setting->argument ? setting->argument : ",", ", \n", -1);
    for (char **word = words; *word; word++) {
        uint64_t pid;
        if (!cli_parse_uint(&(struct cli_setting){setting->option, setting->name, *word}, 1,
                            INT32_MAX, &pid, error))
            return false;
        g_array_append_vals(*pids, &(pid_t){(pid_t)pid}, 1);
    }
    return true;
}

static void clear_request(void *target)
{
    struct record_request *request = target;
    g_strfreev(request->calls.names);
    g_clear_pointer(&request->pids, g_array_unref);
}

static const struct cli_option options[] = {
    {'o', "output", "FILE", "write FILE instead of gmon.out",
     CLI_FIELD(struct record_request, output)},
    {0, "calls", "[LIBRARY,...]",
     "count calls exactly, with no rebuild: in programs, in their own\n"
     "libraries, and in the system's libraries named here, or 'all'",
     .set = set_calls},
    {'p', "pid", "PID[,PID...]", "record running processes and their children, until Ctrl-C",
     .set = add_pids, .offset = offsetof(struct record_request, pids)},
    {0, "delay", "SECONDS", "leave out the start of the run", .set = set_seconds,
     .offset = offsetof(struct record_request, period.delay_us)},
    {0, "duration", "SECONDS", "write the profile after this long; the program runs on",
     .set = set_seconds, .offset = offsetof(struct record_request, period.duration_us),
     .value = SHORTEST_DURATION_US},
    {'F', "freq", "HZ", "samples a second, up to 10000; the same as ARCPROF_HZ", .set = set_rate},
    {'g', NULL, NULL, "as in perf; stacks are always recorded", .set = cli_set_nothing},
    {0},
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

/* `path` is NULL if no profile was written. */
static void say_result(GPtrArray *notices, const char *path)
{
    cli_say_notices(notices);
    if (!path)
        return;
    top_print_recording(path);
    g_autofree char *word = cli_quote_path(path);
    cli_say("wrote %s; to see it: arcprof top %s", path, word);
}

static void run_recorder(struct recording *recording, GError **error)
{
    if (!record_start(recording, error))
        return;
    cli_say_notices(recording->notices);
    for (enum record_event event = RECORD_BACKGROUND; event != RECORD_ENDED;) {
        event = record_wait(recording);
        if (event == RECORD_BACKGROUND) {
            cli_say("the command has ended; waiting for the processes that it left running "
                    "(interrupt to %s now)",
                    recording->is_finished ? "stop" : "write the profile");
        } else if (!recording->is_finished) {
            record_finish(recording, error);
            say_result(recording->notices, recording->saved_path);
            if (*error && event == RECORD_TIME_IS_UP)
                cli_say("%s", (*error)->message); /* The command may run on for long. */
        }
    }
}

/* Ends this process by the signal that ended the command. Returns only if the signal is not fatal
 * here, as in the first process of a container. */
static int die_by_signal(int number)
{
    prctl(PR_SET_DUMPABLE, 0); /* Our core file would replace the command's. */
    signal(number, SIG_DFL);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, number);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(number);
    return SIGNALLED + number;
}

/* Prints `error`, if there is one. A failure of the command takes precedence over our own. */
static int exit_status(const struct record_job *job, const char *command, GError *error)
{
    int own_status = error ? cli_fail(error) : CLI_DONE;
    if (job->exec_error == ENOENT && !strchr(command, '/') &&
        g_file_test(command, G_FILE_TEST_IS_REGULAR))
        cli_say("a command is looked for on PATH; for the file in this folder, put ./ before it");
    if (job->exec_error)
        return job->exec_error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
    if (WIFSIGNALED(job->wait_status))
        return die_by_signal(WTERMSIG(job->wait_status));
    return WEXITSTATUS(job->wait_status) ? WEXITSTATUS(job->wait_status) : own_status;
}

/* Returns twice: in the recorder process, and then in the relay. */
static int run_command(const struct record_request *request, const struct cli_call *call,
                       const char *output)
{
    struct recording recording = {.calls = request->counts_calls ? &request->calls : NULL,
                                  .period = request->period,
                                  .notices = call->notices};
    GError *error = NULL;
    if (record_prepare(&recording, call->operands, output, &error)) {
        pid_t recorder = record_job_fork(&recording.job, &error);
        if (recorder > 0)
            record_job_relay(&recording.job, recorder);
        else if (recorder == 0)
            run_recorder(&recording, &error);
    }
    record_clear(&recording);
    return exit_status(&recording.job, call->operands[0], error);
}

static int attach(const struct record_request *request, const struct cli_call *call,
                  const char *output)
{
    struct attachment attachment = {
        .pids = request->pids, .period = request->period, .notices = call->notices};
    GError *error = NULL;
    if (attachment_start(&attachment, output, &error)) {
        cli_say_notices(call->notices);
        if (request->period.duration_us == 0)
            cli_say("recording; press Ctrl-C to write the profile");
        attachment_record(&attachment, &error);
        say_result(call->notices, attachment.saved_path);
    }
    attachment_clear(&attachment);
    return cli_finish(call, error);
}

static int run_record(void *target, const struct cli_call *call)
{
    const struct record_request *request = target;
    if (!request->pids && call->operand_count == 0)
        return cli_bad_usage("record", "record needs a command to run, or -p PID");
    if (request->pids && call->operand_count > 0)
        return cli_bad_usage("record", "-p takes no command; --duration=SECONDS ends a recording, "
                                       "and commas separate pids");
    if (request->pids && request->counts_calls)
        return cli_bad_usage("record", "--calls must start the program itself, so it cannot go "
                                       "with -p; --delay and --duration pick a part of its run");
    const char *output = request->output ? request->output : default_output();
    return request->pids ? attach(request, call, output) : run_command(request, call, output);
}

const struct cli_command command_record = {
    .name = "record",
    .summary = "profile a command or a running process, with no rebuild",
    .introduction =
        "Usage: arcprof record [OPTIONS] [--] COMMAND [ARGUMENT...]\n"
        "       arcprof record [OPTIONS] -p PID\n"
        "Write one profile of COMMAND or PID, and of every process that it starts: CPU time and\n"
        "waiting by stack, and call counts with --calls or -pg. Signals go to COMMAND, and its\n"
        "exit status is returned.\n",
    .sections = (const struct cli_section[]){{"Options:", options, 0}, {0}},
    .runs_program = true,
    .request_size = sizeof(struct record_request),
    .run = run_record,
    .clear = clear_request,
};
