#include "analyzer/record/procfs.h"

#include "analyzer/record/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
    STATE = 3,
    CHILDREN_USER_TIME = 16,
    CHILDREN_SYSTEM_TIME = 17,
    THREADS = 20,
    START_TIME = 22,
    VIRTUAL_SIZE = 23,
    CODE_END = 27,
    STACK_START = 28,
    ENVIRONMENT_END = 51,
    FIELD_LIMIT
};

char *procfs_path(pid_t pid, const char *name)
{
    return g_strdup_printf("/proc/%d/%s", pid, name);
}

char *procfs_read(pid_t pid, const char *name, size_t *size)
{
    g_autofree char *path = procfs_path(pid, name);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    GString *text = g_string_new(NULL);
    char part[4096];
    ssize_t count;
    while ((count = read(descriptor, part, sizeof part)) > 0)
        g_string_append_len(text, part, count);
    close(descriptor);
    if (size)
        *size = text->len;
    return g_string_free(text, count < 0);
}

void procfs_close(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

bool procfs_reread(int *descriptor, pid_t pid, pid_t thread, const char *name, char *text,
                   size_t capacity)
{
    bool may_keep = true;
    if (*descriptor < 0) {
        char path[64];
        g_snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, thread, name);
        if ((*descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0)
            return false;
        may_keep = *descriptor < sysconf(_SC_OPEN_MAX) / 2;
    }
    ssize_t size = pread(*descriptor, text, capacity - 1, 0);
    int cause = errno;
    text[MAX(size, 0)] = '\0';
    if (!may_keep)
        procfs_close(descriptor);
    errno = cause;
    return size >= 0;
}

bool procfs_is_usable(void)
{
    g_autofree char *self = g_file_read_link("/proc/self", NULL);
    return self && strtol(self, NULL, 10) == getpid();
}

bool procfs_cpu_ns(pid_t pid, uint64_t *cpu_ns)
{
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
        return false;
    *cpu_ns = (uint64_t)timespec_ns(time);
    return true;
}

bool procfs_read_stat(pid_t pid, struct procfs_stat *stat)
{
    /* The text starts with "PID (NAME) STATE ", and the name may hold any character. */
    g_autofree char *text = procfs_read(pid, "stat", NULL);
    char *name = text ? strchr(text, '(') : NULL;
    char *name_end = name ? strrchr(name, ')') : NULL;
    if (!name_end || strlen(name_end) < strlen(") R "))
        return false;
    *name_end = '\0';
    uint64_t fields[FIELD_LIMIT] = {0};
    char *next = name_end + strlen(") R");
    for (int field = STATE + 1; field < FIELD_LIMIT; field++)
        fields[field] = strtoull(next, &next, 10);

    uint64_t tick_ns = NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    *stat = (struct procfs_stat){
        .is_running = name_end[2] == 'R',
        .threads = fields[THREADS],
        .start_ns = fields[START_TIME] * tick_ns,
        .children_ns = (fields[CHILDREN_USER_TIME] + fields[CHILDREN_SYSTEM_TIME]) * tick_ns,
        .code_end = fields[STACK_START] ? fields[CODE_END] : 0,
        .stack_start = fields[STACK_START],
        /* A zombie has no size, and a hidden process has 1 as the end of its code. */
        .is_in_exec = fields[VIRTUAL_SIZE] &&
                      (!fields[CODE_END] || (fields[STACK_START] && !fields[ENVIRONMENT_END])),
    };
    g_strlcpy(stat->name, name + 1, sizeof stat->name);
    return true;
}

/* Finds the line "LABEL\tN\tN...", and returns its number at `index`, or its last if it has fewer.
 * Returns `otherwise` if there is no such line. */
static unsigned long status_number(const char *status, const char *label, unsigned index,
                                   unsigned long otherwise)
{
    char *next = strstr(status, label);
    if (!next)
        return otherwise;
    unsigned long number = strtoul(next + strlen(label), &next, 10);
    for (unsigned i = 0; i < index && next[0] == '\t' && g_ascii_isdigit(next[1]); i++)
        number = strtoul(next, &next, 10);
    return number;
}

bool procfs_read_ids(pid_t pid, struct procfs_ids *ids)
{
    g_autofree char *status = procfs_read(pid, "status", NULL);
    if (!status)
        return false;
    *ids = (struct procfs_ids){
        .inner_pid = (pid_t)status_number(status, "\nNSpid:", UINT_MAX, (unsigned long)pid),
        .process = (pid_t)status_number(status, "\nTgid:", 0, (unsigned long)pid),
        .seccomp_filters = (unsigned)status_number(status, "\nSeccomp_filters:", 0,
                                                   status_number(status, "\nSeccomp:", 0, 0) > 0),
        .uid = (uid_t)status_number(status, "\nUid:", 0, 0),
        .effective_uid = (uid_t)status_number(status, "\nUid:", 1, 0),
        .gid = (gid_t)status_number(status, "\nGid:", 0, 0),
        .effective_gid = (gid_t)status_number(status, "\nGid:", 1, 0),
    };
    return true;
}

void procfs_list_threads(pid_t pid, GArray *threads)
{
    g_autofree char *path = procfs_path(pid, "task");
    g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);
    for (const char *name; tasks && (name = g_dir_read_name(tasks));)
        g_array_append_vals(threads, &(pid_t){(pid_t)strtol(name, NULL, 10)}, 1);
}

void procfs_list_children_of_thread(pid_t pid, pid_t thread, GArray *children)
{
    g_autofree char *name = g_strdup_printf("task/%d/children", thread);
    g_autofree char *text = procfs_read(pid, name, NULL);
    char *next = text;
    for (pid_t child; next && (child = (pid_t)strtol(next, &next, 10)) > 0;)
        g_array_append_val(children, child);
}

void procfs_list_children(pid_t pid, uint64_t threads, GArray *children)
{
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(pid_t));
    if (threads == 1)
        g_array_append_val(ids, pid);
    else
        procfs_list_threads(pid, ids);
    for (guint i = 0; i < ids->len; i++)
        procfs_list_children_of_thread(pid, g_array_index(ids, pid_t, i), children);
}
