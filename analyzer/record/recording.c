#include "analyzer/record/recording.h"

#include "analyzer/record/preload.h"
#include "analyzer/record/sum.h"
#include "analyzer/resolve/pack.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

bool record_prepare(struct recording *recording, char **command, const char *output,
                    GPtrArray *notices, GError **error)
{
    const char *name = command[0];
    recording->command = command;
    recording->program = g_find_program_in_path(name);
    if (!recording->program) {
        bool exists = strchr(name, '/') && access(name, F_OK) == 0;
        return record_job_fail_exec(&recording->job, name, exists ? EACCES : ENOENT, error);
    }
    recording->runtime = record_find_runtime(recording->calls != NULL, error);
    if (!recording->runtime || !record_output_init(&recording->output, output, error))
        return false;
    enum arcprof_mark obstacle = record_obstacle_of_file(recording->program);
    if (obstacle != RECORD_NO_OBSTACLE)
        gmon_notice(notices, "%s %s", name, record_obstacle_advice(obstacle));
    return true;
}

void record_clear(struct recording *recording)
{
    g_clear_pointer(&recording->call_service, call_service_free);
    record_monitor_clear(&recording->monitor);
    record_folder_clear(&recording->folder);
    g_free(recording->program);
    g_free(recording->runtime);
    g_free(recording->saved_path);
}

bool record_start(struct recording *recording, GError **error)
{
    struct record_folder *folder = &recording->folder;
    if (!record_folder_init(folder, recording->runtime, recording->output.path, error))
        return false;
    if (recording->calls && !(recording->call_service = call_service_new(
                                  folder->profiles, *recording->calls, folder->runtime, error)))
        return false;
    g_auto(GStrv) environment = record_environment(folder->runtime, folder->profiles);
    recording->start_ns = (uint64_t)g_get_real_time() * 1000;
    record_monitor_init(&recording->monitor, recording->program, folder->runtime, folder->profiles);
    if (!record_job_start(&recording->job, recording->command, environment, error))
        return false;
    if (recording->call_service)
        call_service_start(recording->call_service);
    return true;
}

bool record_wait(struct recording *recording)
{
    enum record_job_state state;
    while ((state = record_job_wait(&recording->job, &recording->monitor)) == RECORD_JOB_RUNNING) {
        record_monitor_poll(&recording->monitor);
        record_folder_check_room(&recording->folder);
    }
    recording->abandoned = state == RECORD_JOB_ABANDONED;
    return state != RECORD_JOB_BACKGROUND;
}

static struct gmon_profile *make_profile(struct recording *recording, GPtrArray *notices)
{
    struct record_monitor *monitor = &recording->monitor;
    gint64 elapsed_us = g_get_monotonic_time() - monitor->start_us;
    uint64_t total_ns = record_monitor_finish(monitor);
    if (recording->call_service)
        call_service_stop(recording->call_service);
    struct gmon_profile *sum = record_sum(&recording->folder, recording->call_service,
                                          monitor->processes, total_ns, notices);
    /* The sum of the processes' elapsed times means nothing, since they ran side by side. */
    sum->run.start_ns = recording->start_ns;
    sum->run.elapsed_ns = (uint64_t)elapsed_us * 1000;
    sum->run.unfinished = recording->abandoned;
    pack_recording(sum, notices);
    return sum;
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

bool record_finish(struct recording *recording, GPtrArray *notices, GError **error)
{
    struct record_folder *folder = &recording->folder;
    record_folder_check_room(folder);
    g_autoptr(GmonProfile) sum = make_profile(recording, notices);
    recording->saved_path =
        record_output_save(&recording->output, sum, recording->job.command, notices, error);
    folder->keep |= recording->abandoned || !recording->saved_path;
    if (recording->abandoned)
        gmon_notice(notices, "the processes that are still running go on recording in %s",
                    folder->profiles);
    else if (folder->keep)
        gmon_notice(notices, "each process's own profile is kept in %s", folder->profiles);
    return recording->saved_path && check_nothing_lost(recording, sum, error);
}
