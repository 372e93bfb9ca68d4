#include "analyzer/record/attachment.h"

#include "analyzer/record/clock.h"
#include "analyzer/record/preload.h"
#include "gmon/combine/subtract.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* A recording is usually of a few seconds, so it needs more samples in each than a whole run. */
enum { DEFAULT_RATE = 1000 };

/* A runtime removes its live file as its run ends, so the file is held open. */
struct live_file {
    int descriptor;
    dev_t device;
    ino_t inode;
};

#define LIVE_FILE(attachment, i) (&g_array_index((attachment)->live_files, struct live_file, i))

void attachment_clear(struct attachment *attachment)
{
    for (guint i = 0; attachment->live_files && i < attachment->live_files->len; i++)
        close(LIVE_FILE(attachment, i)->descriptor);
    g_clear_pointer(&attachment->live_files, g_array_unref);
    record_runs_clear(&attachment->runs);
    record_window_clear(&attachment->window);
    g_free(attachment->saved_path);
}

static char *path_of(const struct live_file *file)
{
    return g_strdup_printf("/proc/self/fd/%d", file->descriptor);
}

static bool is_arena(int descriptor)
{
    struct arcprof_arena_header header;
    return pread(descriptor, &header, sizeof header, 0) == sizeof header &&
           memcmp(header.magic, ARCPROF_ARENA_MAGIC, sizeof header.magic) == 0;
}

/* `way` may lead to a file that is held already, as it does for the children of a fork. */
static bool hold_live_file(struct attachment *attachment, const char *way)
{
    struct stat status;
    if (stat(way, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    for (guint i = 0; i < attachment->live_files->len; i++)
        if (LIVE_FILE(attachment, i)->device == status.st_dev &&
            LIVE_FILE(attachment, i)->inode == status.st_ino)
            return true;
    struct live_file file = {open(way, O_RDONLY | O_NONBLOCK | O_CLOEXEC), status.st_dev,
                             status.st_ino};
    if (!is_arena(file.descriptor)) {
        procfs_close(&file.descriptor);
        return false;
    }
    g_array_append_val(attachment->live_files, file);
    return true;
}

/* A line is "RANGE PERMISSIONS OFFSET DEVICE INODE PATH". The path is ours if the process is under
 * chroot, and the process's own if it is in a container. */
static bool hold_mapped_file(struct attachment *attachment, pid_t pid, const char *line)
{
    const char *name = strchr(line, '/');
    if (!name || !strstr(line, " rw-s "))
        return false;
    g_autofree char *path = path_without_deleted_mark(name);
    if (!g_str_has_suffix(path, RECORD_LIVE_SUFFIX))
        return false;
    g_autofree char *inside = g_strdup_printf("/proc/%d/root%s", pid, name);
    g_autofree char *mapped =
        g_strdup_printf("/proc/%d/map_files/%.*s", pid, (int)strcspn(line, " "), line);
    return hold_live_file(attachment, mapped) || hold_live_file(attachment, inside) ||
           hold_live_file(attachment, name);
}

static bool has_runtime(void *context, pid_t pid, const char *path)
{
    (void)path;
    g_autofree char *maps = procfs_read(pid, "maps", NULL);
    for (char *rest = maps; rest;)
        if (hold_mapped_file(context, pid, strsep(&rest, "\n")))
            return true;
    return false;
}

static sigset_t ending_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction action;
        /* A hang-up that is ignored, as under nohup, stays so. */
        if (numbers[i] != SIGHUP || sigaction(SIGHUP, NULL, &action) != 0 ||
            action.sa_handler != SIG_IGN)
            sigaddset(&set, numbers[i]);
    }
    return set;
}

/* Returns false if one of the `signals` has come first. */
static bool sleep_until(gint64 deadline_us, const sigset_t *signals)
{
    struct timespec timeout = timespec_of_us(MAX(deadline_us - g_get_monotonic_time(), 0));
    return sigtimedwait(signals, NULL, &timeout) < 0;
}

/* Replaces a thread's id by its process's, and notes when the oldest process started. */
static bool find_processes(struct attachment *attachment, GError **error)
{
    if (!procfs_is_usable())
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "-p needs /proc to show the processes of this pid namespace; mount it");
    uint64_t boot_ns = (uint64_t)(clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME));
    attachment->window.birth_ns = UINT64_MAX;
    for (guint i = 0; i < attachment->pids->len; i++) {
        pid_t *pid = &g_array_index(attachment->pids, pid_t, i);
        struct procfs_ids ids;
        struct procfs_stat stat;
        if (!procfs_read_ids(*pid, &ids) || !procfs_read_stat(ids.process, &stat))
            return gmon_fail(error, GMON_ERROR_INPUT, "there is no process %d; 'ps -e' lists them",
                             *pid);
        *pid = ids.process;
        attachment->window.birth_ns = MIN(attachment->window.birth_ns, boot_ns + stat.start_ns);
    }
    return true;
}

static void open_window(struct attachment *attachment)
{
    struct record_window *window = &attachment->window;
    record_raise_descriptor_limit();
    attachment->live_files = g_array_new(false, false, sizeof(struct live_file));
    attachment->runs.notices = attachment->notices;
    record_monitor_init(&window->monitor, NULL, NULL, NULL);
    record_window_open(window,
                       (struct observer_options){.rate = record_wanted_rate(DEFAULT_RATE),
                                                 .has_runtime = has_runtime,
                                                 .context = attachment,
                                                 .notices = attachment->notices},
                       attachment->period.duration_us);
    for (guint i = 0; i < attachment->pids->len; i++) {
        record_monitor_add(&window->monitor, g_array_index(attachment->pids, pid_t, i));
        observer_add_process(window->observer, g_array_index(attachment->pids, pid_t, i));
    }
    record_window_skip_past(window);
    for (guint i = 0; i < attachment->live_files->len; i++) {
        g_autofree char *path = path_of(LIVE_FILE(attachment, i));
        record_runs_skip_past(&attachment->runs, &(struct record_run_files){.live = path});
    }
}

bool attachment_start(struct attachment *attachment, const char *output, GError **error)
{
    if (!record_check_machine(false, error) || !find_processes(attachment, error) ||
        !record_output_init(&attachment->output, output, error))
        return false;
    g_usleep((gulong)attachment->period.delay_us);
    sigset_t signals = ending_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL); /* If it were ignored, our own child's status would be lost. */
    open_window(attachment);
    return observer_has_processes(attachment->window.observer) ||
           gmon_fail(error, GMON_ERROR_INPUT, "process %d has ended, so no profile was written",
                     g_array_index(attachment->pids, pid_t, 0));
}

/* A run is a process and the children that it forks, and they share one live file. If its first
 * process is not being recorded, only those that are keep their threads. */
static void leave_out_relatives(struct gmon_profile *run, GHashTable *pids)
{
    g_autofree bool *is_relative = g_new0(bool, (size_t)run->threads->len + 1);
    for (guint i = 0; i < run->threads->len; i++) {
        const struct gmon_thread *thread = GMON_THREAD(run, i);
        is_relative[i] = !g_hash_table_contains(pids, GUINT_TO_POINTER(thread->pid));
        if (thread->process == 0 && !is_relative[i])
            return;
    }
    gmon_clear_threads(run, is_relative);
}

static void add_runs(struct attachment *attachment, struct record_sum *sum)
{
    const GPtrArray *processes = attachment->window.monitor.processes;
    g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < processes->len; i++)
        g_hash_table_add(
            pids,
            GINT_TO_POINTER(((const struct record_process *)processes->pdata[i])->ids.inner_pid));
    for (guint i = 0; i < attachment->live_files->len; i++) {
        g_autofree char *path = path_of(LIVE_FILE(attachment, i));
        g_autoptr(GmonProfile) run =
            record_runs_read(&attachment->runs, &(struct record_run_files){.live = path});
        g_autoptr(GError) error = NULL;
        if (run)
            leave_out_relatives(run, pids);
        if (run && !record_sum_add(sum, run, path, &error))
            gmon_notice(attachment->notices, "%s", error->message);
    }
}

static void mark_refused_processes(const struct record_window *window)
{
    for (guint i = 0; i < window->monitor.processes->len; i++) {
        const struct record_process *process = window->monitor.processes->pdata[i];
        for (guint n = 0; n < process->programs->len; n++)
            if (observer_was_refused(window->observer, process->pid))
                RECORD_PROGRAM(process, n)->obstacle = ARCPROF_MARK_EVENTS_REFUSED;
    }
}

bool attachment_record(struct attachment *attachment, GError **error)
{
    struct record_window *window = &attachment->window;
    sigset_t signals = ending_signals();
    while (sleep_until(record_window_poll(window), &signals) &&
           g_get_monotonic_time() < window->end_us && observer_has_processes(window->observer))
        continue;
    struct record_findings findings = record_window_close(window);
    struct record_sum sum;
    record_sum_init(&sum);
    add_runs(attachment, &sum);
    mark_refused_processes(window);
    g_autoptr(GmonProfile) profile = record_sum_finish(&sum, &findings, attachment->notices);
    record_window_finish_profile(window, profile, &findings, attachment->notices);
    attachment->saved_path =
        record_output_save(&attachment->output, profile, getpid(), attachment->notices, error);
    return attachment->saved_path != NULL;
}
