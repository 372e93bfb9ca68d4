#include "analyzer/record/recording.h"

#include "analyzer/record/clock.h"
#include "analyzer/record/preload.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Samples from outside are as frequent as the runtime's are on most kernels. */
enum { DEFAULT_RATE = 250 };

bool record_prepare(struct recording *recording, char **command, const char *output, GError **error)
{
    const char *name = command[0];
    recording->command = command;
    if (!record_check_machine(recording->calls != NULL, error))
        return false;
    recording->program = g_find_program_in_path(name);
    if (!recording->program) {
        bool exists = strchr(name, '/') && access(name, F_OK) == 0;
        return record_job_fail_exec(&recording->job, name, exists ? EACCES : ENOENT, error);
    }
    recording->runtime = record_find_runtime(recording->calls != NULL, error);
    return recording->runtime && record_output_init(&recording->output, output, error);
}

void record_clear(struct recording *recording)
{
    record_runs_clear(&recording->runs);
    g_clear_pointer(&recording->call_service, call_service_free);
    record_window_clear(&recording->window);
    record_folder_clear(&recording->folder);
    g_free(recording->program);
    g_free(recording->runtime);
    g_free(recording->saved_path);
}

static bool has_runtime(void *examiner, pid_t pid, const char *path)
{
    struct procfs_ids ids;
    return !procfs_read_ids(pid, &ids) ||
           record_obstacle_of_process(examiner, pid, &ids, path) == RECORD_NO_OBSTACLE;
}

static void open_window(struct recording *recording)
{
    struct record_window *window = &recording->window;
    record_monitor_init(&window->monitor, recording->program, recording->folder.runtime,
                        recording->folder.profiles);
    record_window_open(window,
                       (struct observer_options){.rate = record_wanted_rate(DEFAULT_RATE),
                                                 .follows_own_children = true,
                                                 .has_runtime = has_runtime,
                                                 .context = &window->monitor.examiner,
                                                 .notices = recording->notices},
                       recording->period.duration_us);
}

/* The kernel takes an ordinary user's events away from a set-id program as it starts. */
static void prepare_for_obstacle(struct recording *recording)
{
    enum arcprof_mark obstacle = record_obstacle_of_file(recording->program);
    if (obstacle == RECORD_NO_OBSTACLE || (obstacle == ARCPROF_MARK_SET_ID && geteuid() == 0))
        return;
    if (obstacle == ARCPROF_MARK_SET_ID || !observer_sample_next_child(recording->window.observer))
        gmon_notice(recording->notices, "%s %s", recording->command[0],
                    record_obstacle_advice(obstacle));
}

bool record_start(struct recording *recording, GError **error)
{
    struct record_folder *folder = &recording->folder;
    if (!record_folder_init(folder, recording->runtime, recording->output.path, error))
        return false;
    if (recording->calls && !(recording->call_service = call_service_new(
                                  folder->profiles, *recording->calls, folder->runtime, error)))
        return false;
    recording->runs =
        (struct record_runs){.calls = recording->call_service, .notices = recording->notices};
    g_auto(GStrv) environment = record_environment(folder->runtime, folder->profiles);
    recording->window.birth_ns = (uint64_t)clock_ns(CLOCK_REALTIME);
    recording->opening_us = g_get_monotonic_time() + recording->period.delay_us;
    if (recording->period.delay_us == 0) {
        open_window(recording);
        prepare_for_obstacle(recording);
        record_window_begin(&recording->window);
    }
    if (!record_job_start(&recording->job, recording->command, environment, error))
        return false;
    record_raise_descriptor_limit();
    if (recording->call_service)
        call_service_start(recording->call_service);
    return true;
}

static void open_window_late(struct recording *recording)
{
    open_window(recording);
    record_window_skip_past(&recording->window);
    g_autoptr(GArray) runs = record_folder_list(&recording->folder);
    for (guint i = 0; i < runs->len; i++)
        record_runs_skip_past(&recording->runs, &g_array_index(runs, struct record_run_files, i));
}

/* Does the work that is due, and returns when there will be more. */
static gint64 work(struct recording *recording)
{
    enum { ROOM_CHECK_INTERVAL_US = 50000 };
    struct record_window *window = &recording->window;
    if (recording->is_finished)
        return G_MAXINT64;
    gint64 now = g_get_monotonic_time();
    if (now >= recording->next_room_check_us) {
        record_folder_check_room(&recording->folder);
        recording->next_room_check_us = now + ROOM_CHECK_INTERVAL_US;
    }
    if (!window->observer && now < recording->opening_us)
        return recording->opening_us;
    if (!window->observer)
        open_window_late(recording);
    return record_window_poll(window);
}

enum record_event record_wait(struct recording *recording)
{
    struct record_window *window = &recording->window;
    for (;;) {
        gint64 deadline_us = work(recording);
        bool is_open = window->observer && !recording->is_finished;
        enum record_job_state state =
            record_job_wait(&recording->job, is_open ? &window->monitor : NULL, deadline_us);
        recording->abandoned = state == RECORD_JOB_ABANDONED;
        recording->folder.keep |= recording->abandoned;
        if (state != RECORD_JOB_RUNNING)
            return state == RECORD_JOB_BACKGROUND ? RECORD_BACKGROUND : RECORD_ENDED;
        if (is_open && g_get_monotonic_time() >= window->end_us)
            return RECORD_TIME_IS_UP;
    }
}

/* Processes may have loaded a temporary copy of the runtime, which is about to be removed. */
static void name_original_runtime(struct gmon_profile *sum, const struct record_folder *folder)
{
    for (guint i = 0; i < sum->modules->len; i++) {
        struct gmon_module *module = GMON_MODULE(sum, i);
        if (g_strcmp0(module->path, folder->runtime) == 0) {
            g_free(module->path);
            module->path = g_strdup(folder->original_runtime);
        }
    }
}

static void add_run(struct recording *recording, struct record_sum *sum,
                    const struct record_run_files *files)
{
    g_autoptr(GmonProfile) run = record_runs_read(&recording->runs, files);
    g_autoptr(GError) error = NULL;
    if (run && !record_sum_add(sum, run, record_run_path(files), &error)) {
        gmon_notice(recording->notices, "%s", error->message);
        recording->folder.keep = true;
    }
}

static struct gmon_profile *make_profile(struct recording *recording)
{
    struct record_findings findings = record_window_close(&recording->window);
    findings.calls = recording->call_service;
    if (recording->call_service)
        call_service_stop(recording->call_service);
    struct record_sum sum;
    record_sum_init(&sum);
    g_autoptr(GArray) runs = record_folder_list(&recording->folder);
    for (guint i = 0; i < runs->len; i++)
        add_run(recording, &sum, &g_array_index(runs, struct record_run_files, i));
    recording->folder.keep |= recording->runs.has_failed;
    struct gmon_profile *profile = record_sum_finish(&sum, &findings, recording->notices);
    name_original_runtime(profile, &recording->folder);
    record_window_finish_profile(&recording->window, profile, &findings, recording->notices);
    profile->run.unfinished = recording->abandoned;
    return profile;
}

/* A process that finds no room for its file leaves no trace, so a run in which the folder was
 * full and had no spare is taken to have lost some. */
static bool check_nothing_lost(const struct recording *recording, const struct gmon_profile *sum,
                               GError **error)
{
    const struct record_folder *folder = &recording->folder;
    if (!folder->had_no_spare && !(folder->was_full && sum->run.spilled))
        return true;
    g_autofree char *place = g_path_get_dirname(folder->root);
    return gmon_fail(error, GMON_ERROR_INPUT,
                     "%s: %s, so %s may lack calls and samples; set TMPDIR to a folder with room, "
                     "and record again",
                     place, g_strerror(ENOSPC), recording->saved_path);
}

bool record_finish(struct recording *recording, GError **error)
{
    struct record_folder *folder = &recording->folder;
    GPtrArray *notices = recording->notices;
    recording->is_finished = true;
    if (!recording->window.observer)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s ended before the --delay had passed, so no profile was written",
                         recording->command[0]);
    record_folder_check_room(folder);
    g_autoptr(GmonProfile) sum = make_profile(recording);
    record_window_clear(&recording->window);
    recording->saved_path =
        record_output_save(&recording->output, sum, recording->job.command, notices, error);
    folder->keep |= !recording->saved_path;
    if (recording->abandoned)
        gmon_notice(notices, "the processes that are still running go on recording in %s",
                    folder->profiles);
    else if (folder->keep)
        gmon_notice(notices, "each process's own profile is kept in %s", folder->profiles);
    return recording->saved_path && check_nothing_lost(recording, sum, error);
}
