#include "analyzer/record/window.h"

#include "analyzer/record/clock.h"
#include "analyzer/resolve/pack.h"
#include "gmon/combine/subtract.h"

#include <sys/resource.h>

uint32_t record_wanted_rate(uint32_t otherwise)
{
    const char *setting = g_getenv("ARCPROF_HZ");
    guint64 rate;
    return setting && g_ascii_string_to_unsigned(setting, 10, 1, G_MAXUINT64, &rate, NULL)
               ? (uint32_t)MIN(rate, RECORD_HIGHEST_RATE)
               : otherwise;
}

void record_raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

void record_window_begin(struct record_window *window)
{
    window->ticks_at_start = machine_ticks_now();
    window->start_us = g_get_monotonic_time();
    window->start_ns = (uint64_t)clock_ns(CLOCK_REALTIME);
    window->end_us = window->duration_us > 0 ? window->start_us + window->duration_us : G_MAXINT64;
}

void record_window_open(struct record_window *window, struct observer_options options,
                        gint64 duration_us)
{
    window->observer = observer_new(options);
    window->rate = options.rate;
    window->duration_us = duration_us;
}

void record_window_clear(struct record_window *window)
{
    g_clear_pointer(&window->observer, observer_free);
    record_monitor_clear(&window->monitor);
}

/* The observer comes first, because opening the first perf event can take many milliseconds. */
void record_window_skip_past(struct record_window *window)
{
    window->skips_past = true;
    observer_skip_past(window->observer);
    record_monitor_skip_past(&window->monitor);
    record_window_begin(window);
}

gint64 record_window_poll(struct record_window *window)
{
    gint64 next_us = observer_poll(window->observer);
    if (g_get_monotonic_time() >= window->monitor.next_poll_us)
        record_monitor_poll(&window->monitor);
    return MIN(MIN(next_us, window->monitor.next_poll_us), window->end_us);
}

struct record_findings record_window_close(struct record_window *window)
{
    window->end_us = g_get_monotonic_time();
    struct record_findings findings = {.processes = window->monitor.processes,
                                       .rate = window->rate};
    findings.total_ns = record_monitor_finish(&window->monitor);
    findings.observations = observer_finish(window->observer);
    findings.stolen_share = machine_stolen_share(window->ticks_at_start, machine_ticks_now());
    return findings;
}

/* Returns a new array with the module's path for each that is held open, and otherwise NULL. The
 * path of such a module is replaced by one that leads to the open file. */
static char **redirect_held_files(struct gmon_profile *sum, const struct observations *observations)
{
    char **paths = g_new0(char *, sum->modules->len);
    GHashTableIter each;
    g_hash_table_iter_init(&each, observations->files.all);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct mapped_file *file = value;
        for (guint i = 0; file && file->is_held && i < sum->modules->len; i++) {
            struct gmon_module *module = GMON_MODULE(sum, i);
            const char *id = GMON_MODULE(observations->profile, file->module)->build_id;
            if (!paths[i] && id && g_strcmp0(module->build_id, id) == 0) {
                paths[i] = module->path;
                module->path = g_strdup_printf("/proc/self/fd/%d", file->descriptor);
            }
        }
    }
    return paths;
}

static void store_names(struct gmon_profile *sum, const struct observations *observations,
                        GPtrArray *notices)
{
    guint count = sum->modules->len;
    g_autofree char **paths = redirect_held_files(sum, observations);
    pack_recording(sum, notices);
    for (guint i = 0; i < count; i++) {
        if (paths[i]) {
            g_free(GMON_MODULE(sum, i)->path);
            GMON_MODULE(sum, i)->path = paths[i];
        }
    }
}

void record_window_finish_profile(const struct record_window *window, struct gmon_profile *sum,
                                  const struct record_findings *findings, GPtrArray *notices)
{
    if (window->skips_past)
        gmon_drop_idle(sum);
    /* The sum of the processes' elapsed times means nothing, since they ran side by side. */
    uint64_t elapsed_ns = (uint64_t)MAX(window->end_us - window->start_us, 1) * NS_PER_US;
    sum->run.watched_ns = window->monitor.can_poll ? elapsed_ns : 0;
    sum->run.unfinished = false;
    /* A JIT compiler's map is trusted if it was written during the run, which includes the past. */
    sum->run.start_ns = MIN(window->birth_ns, window->start_ns);
    sum->run.elapsed_ns = window->start_ns - sum->run.start_ns + elapsed_ns;
    store_names(sum, findings->observations, notices);
    sum->run.start_ns = window->start_ns;
    sum->run.elapsed_ns = elapsed_ns;
}
