#include "analyzer/record/monitor.h"

#include "analyzer/record/clock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* The interval between polls grows with the run, from the first of these to the second. */
    SHORTEST_INTERVAL_US = 5000,
    LONGEST_INTERVAL_US = 100000,
    /* Polls are all that is known of a process with an obstacle. After one has been seen to run,
     * the interval is this short for a second. */
    ALERT_INTERVAL_US = 10000,
    /* With many processes the interval grows, so that polling takes 1/COST_RATIO of a CPU. */
    COST_RATIO = 200,
};

static void clear_program(void *program)
{
    g_free(((struct record_program *)program)->path);
}

static void free_process(void *process)
{
    g_array_unref(((struct record_process *)process)->programs);
    g_free(process);
}

void record_monitor_init(struct record_monitor *monitor, const char *command, const char *runtime,
                         const char *folder)
{
    gint64 now = g_get_monotonic_time();
    *monitor = (struct record_monitor){.processes = g_ptr_array_new_with_free_func(free_process),
                                       .alive = g_hash_table_new(NULL, NULL),
                                       .postponed = g_hash_table_new(NULL, NULL),
                                       .command = command,
                                       .can_poll = procfs_is_usable(),
                                       .start_us = now,
                                       .last_poll_us = now,
                                       .next_poll_us = now + SHORTEST_INTERVAL_US,
                                       .last_obstacle_us = now - G_USEC_PER_SEC};
    record_examiner_init(&monitor->examiner, runtime, folder);
}

void record_monitor_clear(struct record_monitor *monitor)
{
    g_clear_pointer(&monitor->processes, g_ptr_array_unref);
    g_clear_pointer(&monitor->alive, g_hash_table_unref);
    g_clear_pointer(&monitor->postponed, g_hash_table_unref);
    record_examiner_clear(&monitor->examiner);
}

/* True if executing the file at `path` gives a process this name, which the kernel cuts short. */
static bool gives_name(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    return strncmp(slash ? slash + 1 : path, name, PROCFS_NAME_SIZE - 1) == 0;
}

/* The kernel gives no path for a zombie or a set-id process. Its name then leads to the file by way
 * of its first argument, the recorded command or PATH. The last resort is the name itself. */
static char *guess_path(const struct record_monitor *monitor, pid_t pid, const char *name)
{
    g_autofree char *argument = procfs_read(pid, "cmdline", NULL);
    const char *word = argument && gives_name(argument, name)                   ? argument
                       : monitor->command && gives_name(monitor->command, name) ? monitor->command
                                                                                : name;
    g_autofree char *found = g_find_program_in_path(word);
    char *path = found ? realpath(found, NULL) : NULL;
    return path ? path : g_strdup(name);
}

static bool has_called_exec(const struct procfs_stat *before, const struct procfs_stat *now)
{
    if (now->stack_start == 0)
        return strcmp(before->name, now->name) != 0;
    return now->stack_start != before->stack_start || now->code_end != before->code_end;
}

/* Adds the program that the process was running when `stat` was read. Finding it takes several
 * readings, so this fails if the process calls exec or is reaped in the meantime. */
static bool add_program(struct record_monitor *monitor, struct record_process *process,
                        const struct procfs_stat *stat)
{
    pid_t pid = process->pid;
    if (!procfs_read_ids(pid, &process->ids))
        return false;
    g_autofree char *link = procfs_path(pid, "exe");
    g_autofree char *path = g_file_read_link(link, NULL);
    struct record_program program = {.is_guess = !path};
    if (!path)
        path = guess_path(monitor, pid, stat->name);
    program.obstacle =
        monitor->command ? record_obstacle_of_process(&monitor->examiner, pid, &process->ids, path)
                         : RECORD_NO_OBSTACLE;
    struct procfs_stat after;
    if (!procfs_read_stat(pid, &after) || after.is_in_exec || has_called_exec(stat, &after))
        return false;
    program.path = g_steal_pointer(&path);
    g_array_append_val(process->programs, program);
    return true;
}

/* Takes in a new measurement, and charges the time since the last to the current program. Returns
 * false, and leaves that time to the next measurement, if the program cannot be told. */
static bool update(struct record_monitor *monitor, struct record_process *process,
                   const struct procfs_stat *stat, uint64_t cpu_ns)
{
    bool is_new_program = process->readings == 0 || has_called_exec(&process->stat, stat);
    if (stat->is_in_exec || (is_new_program && !add_program(monitor, process, stat)))
        return false;
    process->readings++;
    process->stat = *stat;
    struct record_program *program = RECORD_PROGRAM(process, process->programs->len - 1);
    program->cpu_ns += cpu_ns - process->cpu_ns;
    process->cpu_ns = cpu_ns;
    if (program->obstacle != RECORD_NO_OBSTACLE)
        monitor->last_obstacle_us = g_get_monotonic_time();
    return true;
}

/* Starts to follow a process. Returns NULL if it has gone or is in exec. */
static struct record_process *add_process(struct record_monitor *monitor, pid_t pid)
{
    struct procfs_stat stat;
    uint64_t cpu_ns;
    if (!procfs_cpu_ns(pid, &cpu_ns) || !procfs_read_stat(pid, &stat))
        return NULL;
    struct record_process *process = g_new0(struct record_process, 1);
    process->pid = pid;
    process->programs = g_array_new(false, false, sizeof(struct record_program));
    g_array_set_clear_func(process->programs, clear_program);
    /* A poll is a sample of the process tree, so a process that it finds running stands for a whole
     * interval. The state of a process with several threads is only that of the first. */
    process->load = stat.is_running || stat.threads > 1 ? 1 : 0;
    if (!update(monitor, process, &stat, cpu_ns)) {
        free_process(process);
        return NULL;
    }
    g_ptr_array_add(monitor->processes, process);
    g_hash_table_insert(monitor->alive, GINT_TO_POINTER(pid), process);
    return process;
}

enum change { IDLE, HAS_RUN, GONE };

/* An idle process costs only a reading of its clock. */
static enum change measure(struct record_monitor *monitor, struct record_process *process)
{
    struct procfs_stat stat;
    uint64_t cpu_ns;
    if (!procfs_cpu_ns(process->pid, &cpu_ns))
        return GONE;
    if (cpu_ns == process->skipped_ns + process->cpu_ns)
        return IDLE;
    if (!procfs_read_stat(process->pid, &stat) || stat.start_ns != process->stat.start_ns ||
        cpu_ns < process->skipped_ns + process->cpu_ns)
        return GONE; /* Another process may have its pid by now. */
    update(monitor, process, &stat, cpu_ns - process->skipped_ns);
    return HAS_RUN;
}

/* Measures the processes that earlier polls found, and lists the children of those that have run
 * since, because only they can have forked. */
static void poll_known(struct record_monitor *monitor, double interval_ns, GArray *children)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, monitor->alive);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        struct record_process *process = value;
        uint64_t before_ns = process->cpu_ns;
        enum change change = measure(monitor, process);
        if (change == GONE) {
            process->missed_ns = (uint64_t)(process->load * interval_ns);
            g_hash_table_iter_remove(&each);
            continue;
        }
        /* If it ends before the next poll, it will on average have run for half of the interval. */
        process->load = (double)(process->cpu_ns - before_ns) / interval_ns / 2;
        if (change == HAS_RUN)
            procfs_list_children(process->pid, process->stat.threads, children);
    }
}

/* Adds those of `pids` that are new, and their descendants, which are appended to `pids`. */
static void poll_new(struct record_monitor *monitor, GArray *pids)
{
    for (guint i = 0; i < pids->len; i++) {
        pid_t pid = g_array_index(pids, pid_t, i);
        if (g_hash_table_contains(monitor->alive, GINT_TO_POINTER(pid)) || pid == getpid())
            continue;
        const struct record_process *process = add_process(monitor, pid);
        if (process)
            procfs_list_children(pid, process->stat.threads, pids);
        else if (procfs_cpu_ns(pid, &(uint64_t){0}))
            g_hash_table_add(monitor->postponed, GINT_TO_POINTER(pid));
    }
}

/* The parent of such a process may now sleep until it ends, and so would never list it again. */
static void take_postponed(struct record_monitor *monitor, GArray *pids)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, monitor->postponed);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);)
        g_array_append_vals(pids, &(pid_t){GPOINTER_TO_INT(key)}, 1);
    g_hash_table_remove_all(monitor->postponed);
}

static void schedule(struct record_monitor *monitor, gint64 now, uint64_t cost_ns)
{
    gint64 interval = CLAMP(now - monitor->start_us, SHORTEST_INTERVAL_US, LONGEST_INTERVAL_US);
    if (now < monitor->last_obstacle_us + G_USEC_PER_SEC)
        interval = MIN(interval, ALERT_INTERVAL_US);
    /* One slow poll, such as the first to read a large executable, does not delay the next. */
    gint64 affordable = (gint64)(MIN(cost_ns, monitor->last_cost_ns) * COST_RATIO / NS_PER_US);
    monitor->last_cost_ns = cost_ns;
    monitor->last_poll_us = now;
    monitor->next_poll_us = now + MAX(interval, affordable);
}

void record_monitor_poll(struct record_monitor *monitor)
{
    gint64 now = g_get_monotonic_time();
    uint64_t before_ns = 0, after_ns = 0;
    procfs_cpu_ns(0, &before_ns);
    if (monitor->can_poll) {
        g_autoptr(GArray) children = g_array_new(false, false, sizeof(pid_t));
        poll_known(monitor, (double)MAX(now - monitor->last_poll_us, 1) * NS_PER_US, children);
        if (monitor->command)
            procfs_list_children(getpid(), 1, children);
        take_postponed(monitor, children);
        poll_new(monitor, children);
    }
    procfs_cpu_ns(0, &after_ns);
    schedule(monitor, now, after_ns - before_ns);
}

void record_monitor_add(struct record_monitor *monitor, pid_t pid)
{
    g_autoptr(GArray) pids = g_array_new(false, false, sizeof(pid_t));
    poll_new(monitor, g_array_append_val(pids, pid));
}

void record_monitor_child_ended(struct record_monitor *monitor, pid_t child)
{
    if (!monitor->can_poll)
        return;
    struct record_process *process = g_hash_table_lookup(monitor->alive, GINT_TO_POINTER(child));
    if (!process || measure(monitor, process) == GONE)
        process = add_process(monitor, child);
    if (process)
        process->was_reaped = true;
    g_hash_table_remove(monitor->alive, GINT_TO_POINTER(child));
}

static uint64_t nanoseconds(struct timeval time)
{
    return ((uint64_t)time.tv_sec * G_USEC_PER_SEC + (uint64_t)time.tv_usec) * NS_PER_US;
}

/* The CPU time of the processes that are alive, and of all that they or the recorder have reaped.
 */
static uint64_t total_so_far(const struct record_monitor *monitor)
{
    struct rusage usage = {0};
    if (monitor->command)
        getrusage(RUSAGE_CHILDREN, &usage);
    uint64_t total_ns = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
    GHashTableIter each;
    g_hash_table_iter_init(&each, monitor->alive);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct record_process *process = value;
        total_ns += process->skipped_ns + process->cpu_ns + process->stat.children_ns;
    }
    return total_ns;
}

void record_monitor_skip_past(struct record_monitor *monitor)
{
    record_monitor_poll(monitor);
    monitor->skipped_ns = total_so_far(monitor);
    for (guint i = 0; i < monitor->processes->len; i++) {
        struct record_process *process = monitor->processes->pdata[i];
        process->skipped_ns = process->cpu_ns;
        process->cpu_ns = 0;
        process->readings++; /* It stands for itself alone, even if it never runs again. */
        for (guint n = 0; n < process->programs->len; n++)
            RECORD_PROGRAM(process, n)->cpu_ns = 0;
    }
}

uint64_t record_monitor_finish(struct record_monitor *monitor)
{
    record_monitor_poll(monitor);
    uint64_t measured_ns = 0;
    for (guint i = 0; i < monitor->processes->len; i++)
        measured_ns += ((const struct record_process *)monitor->processes->pdata[i])->cpu_ns;
    /* The kernel's total leaves out the children of a process that ignores SIGCHLD, and a process
     * that was reaped by one that is not being followed. */
    return MAX(total_so_far(monitor), monitor->skipped_ns + measured_ns) - monitor->skipped_ns;
}
