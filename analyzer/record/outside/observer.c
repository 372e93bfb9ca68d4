#include "analyzer/record/outside/observer.h"

#include "analyzer/record/clock.h"
#include "analyzer/record/outside/perf_events.h"
#include "analyzer/record/outside/samples.h"
#include "analyzer/record/outside/schedule.h"
#include "analyzer/record/outside/waits.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    SANDBOX_CHECK_INTERVAL_US = 40000,
    /* New threads and children are looked for when the kernel has given out an id. In case it does
     * not show that, they are looked for in one of so many polls anyway. */
    POLLS_PER_SEARCH = 32,
    LOOKS_PER_NAME = 64,
    MOST_REFUSALS_TOLD = 3,
};

struct observer {
    struct observer_options options;
    struct tasks tasks;
    struct schedule schedule;
    bool can_poll, has_counts;
    unsigned own_filters; /* seccomp filters, which descendants inherit */
    uint64_t poll_count;
    int64_t cpu_ns; /* the recorder's own, at the end of the last poll */
    int load_file;
    long latest_id;
    bool had_new_ids; /* at the last poll */

    struct perf_events *events; /* NULL until they are needed, or if they were refused */
    gint64 next_drain_us;
    GHashTable *refused; /* pids */
};

/* How one poll treats the threads. */
struct poll {
    int64_t first_ns; /* what the first look at a thread stands for */
    bool is_last, searches;
};

struct observer *observer_new(struct observer_options options)
{
    struct procfs_ids own = {0};
    procfs_read_ids(getpid(), &own);
    struct observer *observer = g_new(struct observer, 1);
    *observer = (struct observer){.options = options,
                                  .can_poll = procfs_is_usable(),
                                  .has_counts = waits_kernel_has_counts(),
                                  .own_filters = own.seccomp_filters,
                                  .cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID),
                                  .load_file = open("/proc/loadavg", O_RDONLY | O_CLOEXEC),
                                  .refused = g_hash_table_new(NULL, NULL)};
    tasks_init(&observer->tasks);
    schedule_init(&observer->schedule, clock_ns(CLOCK_MONOTONIC));
    return observer;
}

void observer_free(struct observer *observer)
{
    g_clear_pointer(&observer->events, perf_events_free);
    tasks_clear(&observer->tasks);
    schedule_clear(&observer->schedule);
    procfs_close(&observer->load_file);
    g_hash_table_unref(observer->refused);
    g_free(observer);
}

static bool has_events(struct observer *observer)
{
    struct gmon_run *run = &observer->tasks.observations.profile->run;
    g_autoptr(GError) error = NULL;
    if (!observer->events && !run->events_refused &&
        !(observer->events = perf_events_new(observer->options.rate, &error))) {
        run->events_refused = true;
        gmon_notice(observer->options.notices,
                    "a process without arcprof's runtime gets its waits and its total of CPU time, "
                    "but no samples: %s",
                    error->message);
    }
    return observer->events != NULL;
}

bool observer_sample_next_child(struct observer *observer)
{
    bool is_open =
        observer->can_poll && has_events(observer) && perf_events_open(observer->events, 0);
    observer->schedule.last_ns = clock_ns(CLOCK_MONOTONIC); /* That may have taken a while. */
    return is_open;
}

static void note_refusal(struct observer *observer, struct watched_process *process, int cause)
{
    process->sampled_by = SAMPLED_BY_NOBODY;
    g_hash_table_add(observer->refused, GINT_TO_POINTER(process->pid));
    if (!observer->events || g_hash_table_size(observer->refused) > MOST_REFUSALS_TOLD)
        return;
    const struct watched_thread *first = process->threads->pdata[0];
    g_autofree char *name = g_strescape(first->name, NULL);
    gmon_notice(observer->options.notices, "process %d (%s) cannot be sampled: %s", process->pid,
                name,
                cause == EMFILE ? "each thread needs a descriptor for each CPU; raise 'ulimit -Hn'"
                : cause == EACCES || cause == EPERM
                    ? "it belongs to another user, has changed its user or is not dumpable; "
                      "record it as root, with sudo"
                    : g_strerror(cause));
}

/* A thread that has just been found may have inherited events, which the next drain will show. */
static void give_events(struct observer *observer, struct watched_process *process,
                        const struct poll *poll)
{
    for (guint i = 0; i < process->threads->len && process->sampled_by == SAMPLED_BY_EVENTS; i++) {
        struct watched_thread *thread = process->threads->pdata[i];
        bool is_new = thread->looks <= 1 && poll->first_ns > 0;
        if (thread->has_events || thread->has_ended || is_new)
            continue;
        if (has_events(observer) && perf_events_open(observer->events, thread->tid)) {
            thread->has_events = true;
            tasks_observed_thread(&observer->tasks, thread, NULL);
        } else if (!observer->events || errno != ESRCH) {
            note_refusal(observer, process, errno);
        }
    }
}

static void use_events(struct watched_process *process)
{
    process->sampled_by = SAMPLED_BY_EVENTS;
    address_space_refresh(&process->space, 0);
}

/* Most short processes have ended before their second poll, and a runtime has started by then. The
 * runtime stops sampling under a seccomp filter that might forbid it. Whether it has is seen in its
 * profile at the end, and the samples are dropped then if it has not. */
static void choose_sampler(struct observer *observer, struct watched_process *process,
                           const struct poll *poll, bool has_run)
{
    gint64 now_us = g_get_monotonic_time();
    if (process->sampled_by == SAMPLED_BY_UNKNOWN && (process->polls > 0 || poll->first_ns == 0)) {
        process->sampled_by = SAMPLED_BY_RUNTIME;
        if (!observer->options.has_runtime(observer->options.context, process->pid,
                                           process->program_name ? process->program_name : ""))
            use_events(process);
    }
    process->polls++;
    if (process->sampled_by == SAMPLED_BY_RUNTIME && has_run &&
        now_us >= process->next_sandbox_check_us) {
        struct procfs_ids ids;
        process->next_sandbox_check_us = now_us + SANDBOX_CHECK_INTERVAL_US;
        if (procfs_read_ids(process->pid, &ids) && ids.seccomp_filters > observer->own_filters)
            use_events(process);
    }
    give_events(observer, process, poll);
}

/* A process that hides its program, or has ended, keeps the one that it had. */
static void check_program(struct tasks *tasks, struct watched_process *process)
{
    char link[64], name[PATH_MAX];
    g_snprintf(link, sizeof link, "/proc/%d/exe", process->pid);
    ssize_t length = readlink(link, name, sizeof name - 1);
    name[MAX(length, 0)] = '\0';
    if (length <= 0 || g_strcmp0(name, process->program_name) == 0)
        return;
    g_autofree char *path = path_without_deleted_mark(name);
    const struct mapped_file *program =
        mapped_files_find(&tasks->observations.files, link, path, 0);
    if (program && program == process->program) {
        process->program_name = g_intern_string(name);
        return;
    }
    tasks_change_program(tasks, process, program, g_intern_string(name));
    address_space_empty(&process->space);
}

static void count_kernel_time(const struct observer *observer, struct watched_thread *thread,
                              const struct poll *poll, const struct thread_look *look)
{
    bool is_baseline = thread->account.last.time_ns == 0 && poll->first_ns == 0;
    if (thread->has_events && look->has_counts && !is_baseline && observer->events &&
        !observer->events->sees_kernel && thread->process->sampled_by != SAMPLED_BY_RUNTIME)
        thread->kernel_ns += look->cpu_ns - thread->account.last.cpu_ns - thread->recent_samples_ns;
    thread->recent_samples_ns = 0;
}

/* Returns whether the thread may have run since its last look. `has_run` tells whether an earlier
 * thread of the process has, in this poll. */
static bool look_at(struct observer *observer, struct watched_thread *thread,
                    const struct poll *poll, int64_t now_ns, bool has_run)
{
    struct tasks *tasks = &observer->tasks;
    const struct thread_look *last = &thread->account.last;
    bool was_blocked = last->time_ns != 0 && last->wait != GMON_NONE;
    int64_t rest_ns = was_blocked && !poll->is_last
                          ? schedule_rest_ns(&observer->schedule, now_ns - thread->blocked_since_ns,
                                             g_hash_table_size(tasks->by_tid))
                          : 0;
    if (thread->has_ended || now_ns - last->time_ns < rest_ns)
        return false;
    struct thread_look look = {clock_ns(CLOCK_MONOTONIC), observer->has_counts, .wait = last->wait};
    if ((thread->has_ended = !waits_read_counts(thread, &look)))
        return true;
    bool has_slept = was_blocked && wait_account_has_slept(&thread->account, &look);
    if (!has_slept) {
        thread->blocked_since_ns = now_ns;
        thread->may_have_forked = true;
        if (!has_run)
            check_program(tasks, thread->process);
        /* A thread is usually named just after it starts. */
        uint64_t count = thread->active_looks++;
        if ((count & (count - 1)) == 0 || count % LOOKS_PER_NAME == 0)
            tasks_read_name(tasks, thread);
    }
    if (!has_slept || rest_ns <= observer->schedule.interval_ns)
        waits_find(tasks, thread, &look);
    if (look.wait != GMON_NONE && poll->first_ns > 0)
        GMON_THREAD(tasks->observations.profile, thread->observed)->wait_samples++;
    count_kernel_time(observer, thread, poll, &look);
    wait_account_add(&thread->account, look, poll->first_ns, tasks->observations.profile);
    thread->looks++;
    return !has_slept;
}

static void add_processes(struct observer *observer, const GArray *pids)
{
    for (guint i = 0; i < pids->len; i++)
        observer_add_process(observer, g_array_index(pids, pid_t, i));
}

/* The folder of a process's threads has two links, and one for each thread. */
static void find_new_threads(struct tasks *tasks, struct watched_process *process)
{
    guint known = 0;
    for (guint i = 0; i < process->threads->len; i++) {
        const struct watched_thread *thread = process->threads->pdata[i];
        known += !thread->has_ended || thread->tid == process->pid;
    }
    g_autofree char *path = procfs_path(process->pid, "task");
    struct stat folder;
    if (stat(path, &folder) != 0 || folder.st_nlink == known + 2)
        return;
    g_autoptr(GArray) tids = g_array_new(false, false, sizeof(pid_t));
    procfs_list_threads(process->pid, tids);
    for (guint i = 0; i < tids->len; i++)
        tasks_thread(tasks, process, g_array_index(tids, pid_t, i));
}

static void find_children(struct observer *observer, struct watched_process *process)
{
    g_autoptr(GArray) children = g_array_new(false, false, sizeof(pid_t));
    for (guint i = 0; i < process->threads->len; i++) {
        struct watched_thread *thread = process->threads->pdata[i];
        if (thread->may_have_forked && !thread->has_ended)
            procfs_list_children_of_thread(process->pid, thread->tid, children);
        thread->may_have_forked = false;
    }
    add_processes(observer, children);
}

static bool has_live_thread(const struct watched_process *process)
{
    for (guint i = 0; i < process->threads->len; i++)
        if (!((const struct watched_thread *)process->threads->pdata[i])->has_ended)
            return true;
    return false;
}

static void poll_process(struct observer *observer, struct watched_process *process,
                         const struct poll *poll, int64_t now_ns)
{
    bool has_run = false;
    guint next = 0;
    for (; next < process->threads->len; next++)
        has_run |= look_at(observer, process->threads->pdata[next], poll, now_ns, has_run);
    process->may_have_grown |= has_run;
    if (process->may_have_grown && (poll->searches || !has_live_thread(process))) {
        find_new_threads(&observer->tasks, process);
        for (; next < process->threads->len; next++)
            look_at(observer, process->threads->pdata[next], poll, now_ns, true);
        find_children(observer, process);
        process->may_have_grown = false;
    }
    process->has_ended = !has_live_thread(process);
    if (!process->has_ended && !poll->is_last)
        choose_sampler(observer, process, poll, has_run);
}

/* The last field of /proc/loadavg is the id that the kernel gave out last. A new task is listed a
 * moment after that, so the next poll searches too. */
static bool may_have_new_tasks(struct observer *observer)
{
    char line[128];
    line[MAX(pread(observer->load_file, line, sizeof line - 1, 0), 0)] = '\0';
    const char *last_field = strrchr(line, ' ');
    long id = last_field ? strtol(last_field, NULL, 10) : 0;
    bool had_new_ids = observer->had_new_ids;
    observer->had_new_ids = id == 0 || id != observer->latest_id;
    observer->latest_id = id;
    return had_new_ids || observer->had_new_ids || observer->poll_count % POLLS_PER_SEARCH == 0;
}

static void apply_record(void *context, const struct perf_record *record)
{
    struct observer *observer = context;
    samples_apply_record(&observer->tasks, record, observer->events->period_ns,
                         perf_events_owner(observer->events, record->event_id));
}

static void drain(struct observer *observer)
{
    if (!observer->events)
        return;
    int64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    observer->next_drain_us = g_get_monotonic_time() + observer->events->drain_interval_us;
    perf_events_drain(observer->events, apply_record, observer);
    observer->cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns; /* It is no poll's cost. */
}

/* Tasks that have ended are removed only after a drain, which may hold their last samples. */
static void poll_all(struct observer *observer, bool is_first, bool is_last)
{
    struct tasks *tasks = &observer->tasks;
    drain(observer);
    tasks_remove_ended(tasks);
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    struct poll poll = {.first_ns = is_first ? 0 : MAX(now_ns - observer->schedule.last_ns, 1),
                        .is_last = is_last,
                        .searches = may_have_new_tasks(observer)};
    if (observer->can_poll && observer->options.follows_own_children && poll.searches) {
        g_autoptr(GArray) children = g_array_new(false, false, sizeof(pid_t));
        procfs_list_children(getpid(), 1, children);
        add_processes(observer, children);
    }
    for (guint i = 0; i < tasks->processes->len; i++)
        poll_process(observer, tasks->processes->pdata[i], &poll, now_ns);
    observer->poll_count++;
    int64_t before_ns = observer->cpu_ns;
    observer->cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    schedule_next(&observer->schedule, now_ns, observer->cpu_ns - before_ns,
                  g_hash_table_size(tasks->by_tid));
}

void observer_add_process(struct observer *observer, pid_t pid)
{
    if (pid != getpid())
        tasks_process(&observer->tasks, pid);
}

void observer_skip_past(struct observer *observer)
{
    /* The first poll takes long if it opens events, so the accounts begin after it. */
    poll_all(observer, true, false);
    for (guint i = 0; i < observer->tasks.processes->len; i++) {
        const struct watched_process *process = observer->tasks.processes->pdata[i];
        for (guint n = 0; n < process->threads->len; n++)
            ((struct watched_thread *)process->threads->pdata[n])->account.last.time_ns = 0;
    }
    poll_all(observer, true, false);
}

gint64 observer_poll(struct observer *observer)
{
    gint64 now_us = g_get_monotonic_time();
    if (now_us >= observer->schedule.next_ns / NS_PER_US)
        poll_all(observer, false, false);
    else if (now_us >= observer->next_drain_us)
        drain(observer);
    mapped_files_rest(&observer->tasks.observations.files);
    gint64 next_us = observer->schedule.next_ns / NS_PER_US;
    return observer->events ? MIN(next_us, observer->next_drain_us) : next_us;
}

bool observer_has_processes(const struct observer *observer)
{
    return observer->tasks.processes->len > 0;
}

bool observer_was_refused(const struct observer *observer, pid_t pid)
{
    return g_hash_table_contains(observer->refused, GINT_TO_POINTER(pid));
}

struct observations *observer_finish(struct observer *observer)
{
    struct tasks *tasks = &observer->tasks;
    poll_all(observer, false, true);
    g_clear_pointer(&observer->events, perf_events_free);
    for (guint i = 0; i < tasks->processes->len; i++)
        ((struct watched_process *)tasks->processes->pdata[i])->has_ended = true;
    tasks_remove_ended(tasks);
    mapped_files_rest(&tasks->observations.files);
    return &tasks->observations;
}
