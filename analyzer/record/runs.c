#include "analyzer/record/runs.h"

#include "analyzer/base/base_name.h"
#include "analyzer/record/calls/arcs.h"
#include "analyzer/record/calls/doubts.h"
#include "gmon/combine/subtract.h"
#include "gmon/read/read.h"

/* Past this many arcs, as in a large build, the calls of further runs are pooled by program. */
enum { MOST_ARCS_BY_THREAD = 500000 };

/* A run as it was when the recording began. */
struct baseline {
    struct gmon_profile *profile;
    struct run_counters *counters; /* may be NULL */
};

static void free_baseline(void *element)
{
    struct baseline *baseline = element;
    gmon_profile_free(baseline->profile);
    g_clear_pointer(&baseline->counters, run_counters_free);
    g_free(baseline);
}

void record_runs_clear(struct record_runs *runs)
{
    g_clear_pointer(&runs->baselines, g_hash_table_unref);
}

/* Returns NULL if there is no such file, or it cannot be read. */
static struct gmon_profile *read_profile(struct record_runs *runs, const char *path, bool is_live)
{
    if (!path)
        return NULL;
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    g_autoptr(GError) error = NULL;
    if (gmon_read_file(profile, path, &(struct gmon_read_options){0}, NULL, &error))
        return g_steal_pointer(&profile);
    /* A process that was killed before it recorded anything leaves a live file with no header. */
    if (!is_live || error->code != GMON_ERROR_FORMAT) {
        gmon_notice(runs->notices, "%s", error->message);
        runs->has_failed = true;
    }
    return NULL;
}

/* The calls and the samples together. It only grows during a run. */
static uint64_t amount_recorded(const struct gmon_profile *profile)
{
    uint64_t amount = 0;
    for (guint i = 0; i < profile->arcs->len; i++)
        amount = gmon_saturating_add(amount, GMON_ARC(profile, i)->count);
    for (guint i = 0; i < profile->frames->len; i++)
        amount = gmon_saturating_add(amount, GMON_FRAME(profile, i)->weight);
    return amount;
}

/* A live file holds the whole run, unless it could not grow. A finished profile holds all that was
 * recorded when it was written, which may have been long before the end, as by arcprof_dump(). So
 * if the live file is cut, the one that holds more is taken. */
static struct gmon_profile *read_run(struct record_runs *runs, const struct record_run_files *files)
{
    g_autoptr(GmonProfile) live = read_profile(runs, files->live, true);
    if (live && !live->run.spilled)
        return g_steal_pointer(&live);
    g_autoptr(GmonProfile) finished = read_profile(runs, files->finished, false);
    if (finished && (!live || amount_recorded(finished) >= amount_recorded(live)))
        return g_steal_pointer(&finished);
    return g_steal_pointer(&live);
}

/* The name that a run's live file and its finished profile share. The caller frees it. */
static char *name_of_run(const struct record_run_files *files)
{
    const char *name = base_name(record_run_path(files));
    return g_strndup(name, strcspn(name, "."));
}

void record_runs_skip_past(struct record_runs *runs, const struct record_run_files *files)
{
    struct baseline baseline = {read_run(runs, files), NULL};
    if (!baseline.profile)
        return;
    if (runs->calls)
        baseline.counters = call_service_copy_run(runs->calls, record_run_path(files));
    if (!runs->baselines)
        runs->baselines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_baseline);
    g_hash_table_insert(runs->baselines, name_of_run(files), g_memdup2(&baseline, sizeof baseline));
}

struct gmon_profile *record_runs_read(struct record_runs *runs,
                                      const struct record_run_files *files)
{
    struct gmon_profile *run = read_run(runs, files);
    if (!run)
        return NULL;
    const struct run_counters *counters =
        runs->calls ? call_service_run(runs->calls, record_run_path(files)) : NULL;
    bool is_pooled = runs->arc_count > MOST_ARCS_BY_THREAD;
    if (counters)
        record_add_counted_arcs(run, counters, &runs->calls->modules, is_pooled);
    else if (runs->calls)
        record_doubt_uncounted_run(run, &runs->calls->modules, runs->notices);

    g_autofree char *name = runs->baselines ? name_of_run(files) : NULL;
    struct baseline *baseline = name ? g_hash_table_lookup(runs->baselines, name) : NULL;
    if (baseline && baseline->counters && counters)
        record_add_counted_arcs(baseline->profile, baseline->counters, &runs->calls->modules,
                                is_pooled);
    if (baseline)
        gmon_subtract(run, baseline->profile);
    runs->arc_count += run->arcs->len;
    return run;
}
