/* arcprof record: profiles a command, and all that it starts, without relinking. */
#include "analyzer/cli/advice.h"
#include "analyzer/cli/cli.h"
#include "analyzer/record/recording.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* The exit statuses of a shell. */
enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, SIGNALLED = 128 };

struct record_request {
    const char *output; /* NULL if not given */
    bool counts_calls;
    struct call_choice calls;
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

static void clear_request(void *target)
{
    g_strfreev(((struct record_request *)target)->calls.names);
}

static const struct cli_option options[] = {
    {'o', "output", "FILE", "write FILE instead of gmon.out",
     CLI_FIELD(struct record_request, output)},
    {0, "calls", "[LIBRARY,...]",
     "count calls exactly, with no rebuild: in programs, in their own\n"
     "libraries, and in the system's libraries named here, or 'all'",
     .set = set_calls},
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

static void say_how_to_report(const char *path)
{
    g_autofree char *word = advice_shell_word(path);
    cli_say("wrote %s; to see the report: arcprof %s", path, word);
}

static void run_recorder(struct recording *recording, GPtrArray *notices, GError **error)
{
    if (!record_start(recording, error))
        return;
    while (!record_wait(recording))
        cli_say("the command has ended; waiting for the processes that it left running "
                "(interrupt to write the profile now)");
    record_finish(recording, notices, error);
    cli_say_notices(notices);
    if (recording->saved_path)
        say_how_to_report(recording->saved_path);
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
static int exit_status(const struct record_job *job, GError *error)
{
    int own_status = error ? cli_fail(error) : CLI_DONE;
    if (job->exec_error)
        return job->exec_error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
    if (WIFSIGNALED(job->wait_status))
        return die_by_signal(WTERMSIG(job->wait_status));
    return WEXITSTATUS(job->wait_status) ? WEXITSTATUS(job->wait_status) : own_status;
}

/* Returns twice: in the recorder process, and then in the relay. */
static int run(char **command, const char *output, const struct call_choice *calls)
{
    struct recording recording = {.calls = calls};
    g_autoptr(GPtrArray) notices = gmon_notices_new();
    GError *error = NULL;
    if (record_prepare(&recording, command, output, notices, &error)) {
        cli_say_notices(notices);
        pid_t recorder = record_job_fork(&recording.job, &error);
        if (recorder > 0)
            record_job_relay(&recording.job, recorder);
        else if (recorder == 0)
            run_recorder(&recording, notices, &error);
    }
    record_clear(&recording);
    return exit_status(&recording.job, error);
}

static int run_record(void *target, const struct cli_call *call)
{
    const struct record_request *request = target;
    if (call->operand_count == 0)
        return cli_bad_usage("record", "record needs a command to run");
    return run(call->operands, request->output ? request->output : default_output(),
               request->counts_calls ? &request->calls : NULL);
}

const struct cli_command command_record = {
    .name = "record",
    .introduction =
        "Usage: arcprof record [--calls] [-o FILE] [--] COMMAND [ARGUMENT...]\n"
        "Run COMMAND and write one profile of it and of every process that it starts.\n"
        "Any dynamically linked program gives samples with stacks, and call counts with\n"
        "--calls or -pg. Signals go to COMMAND, and its exit status is returned.\n",
    .closing = "ARCPROF_HZ in the environment sets the samples per second, up to 10000.\n",
    .sections = (const struct cli_section[]){{"Options:", options, 0}, {0}},
    .runs_program = true,
    .request_size = sizeof(struct record_request),
    .run = run_record,
    .clear = clear_request,
};
