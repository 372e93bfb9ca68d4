#include "analyzer/record/recording.h"

#include "analyzer/record/preload.h"
#include "analyzer/record/sum.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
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
    recording->runtime = record_find_runtime(error);
    if (!recording->runtime || !record_output_init(&recording->output, output, error))
        return false;
    const char *obstacle = record_obstacle(recording->program);
    if (obstacle)
        gmon_notice(notices, "%s %s", name, obstacle);
    return true;
}

void record_clear(struct recording *recording)
{
    record_folder_clear(&recording->folder);
    g_free(recording->program);
    g_free(recording->runtime);
    g_free(recording->saved_path);
    g_free(recording->executable);
}

bool record_start(struct recording *recording, GError **error)
{
    struct record_folder *folder = &recording->folder;
    if (!record_folder_init(folder, recording->runtime, error))
        return false;
    g_auto(GStrv) environment = record_environment(folder->runtime, folder->profiles);
    recording->start_us = g_get_monotonic_time();
    return record_job_start(&recording->job, recording->command, environment, error);
}

bool record_wait(struct recording *recording)
{
    enum record_job_state state = record_job_wait(&recording->job);
    recording->abandoned = state == RECORD_JOB_ABANDONED;
    return state != RECORD_JOB_BACKGROUND;
}

static uint64_t nanoseconds(struct timeval time)
{
    return ((uint64_t)time.tv_sec * G_USEC_PER_SEC + (uint64_t)time.tv_usec) * 1000;
}

bool record_finish(struct recording *recording, GPtrArray *notices, GError **error)
{
    struct record_folder *folder = &recording->folder;
    gint64 elapsed_us = g_get_monotonic_time() - recording->start_us;
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    folder->keep = recording->abandoned;
    g_autoptr(GmonProfile) sum =
        record_sum(folder, nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime), notices);
    if (!sum) {
        gmon_notice(notices, "no process loaded the profiler, so %s was not written",
                    recording->output.path);
        return true;
    }
    /* The sum of the processes' elapsed times means nothing, since they ran side by side. */
    sum->run.elapsed_ns = (uint64_t)elapsed_us * 1000;
    sum->run.unfinished = recording->abandoned;
    recording->executable = g_strdup(GMON_MODULE(sum, GMON_EXECUTABLE)->path);
    recording->saved_path =
        record_output_save(&recording->output, sum, recording->job.command, notices, error);
    folder->keep |= !recording->saved_path;
    if (recording->abandoned)
        gmon_notice(notices, "the processes that are still running go on recording in %s",
                    folder->profiles);
    else if (folder->keep)
        gmon_notice(notices, "each process's own profile is kept in %s", folder->profiles);
    return recording->saved_path != NULL;
}
