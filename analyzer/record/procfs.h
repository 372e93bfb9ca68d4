/* Reads what Linux tells about another process, without disturbing it.
 *
 * The process may end at any moment, so every function here can fail. The kernel also hides parts
 * of a process that belongs to another user or is not dumpable. */
#ifndef ANALYZER_RECORD_PROCFS_H
#define ANALYZER_RECORD_PROCFS_H

#include "gmon/base/error.h"

#include <sys/types.h>

#define PROCFS_NAME_SIZE 16

/* From /proc/PID/stat. */
struct procfs_stat {
    char name[PROCFS_NAME_SIZE]; /* of the main thread; exec sets it to the file's name */
    bool is_running;             /* the main thread is running, or is waiting for a CPU */
    uint64_t threads;
    uint64_t start_ns;    /* since boot; with the pid, it identifies the process */
    uint64_t children_ns; /* CPU time of the children that the process has reaped */
    /* Together these change at exec. They are 0 if the process is hidden or is a zombie. */
    uint64_t code_end, stack_start;
    bool is_in_exec; /* the kernel has not finished loading the new program */
};

/* From /proc/PID/status. */
struct procfs_ids {
    pid_t inner_pid; /* what getpid() returns in the process; it differs in a pid namespace */
    pid_t process;   /* the pid of a thread's process */
    unsigned seccomp_filters; /* how many; before Linux 5.9, 1 for any */
    uid_t uid, effective_uid;
    gid_t gid, effective_gid;
};

/* False if /proc is not mounted, or numbers the processes of another pid namespace. */
bool procfs_is_usable(void);

/* The exact CPU time of all threads, without children. It also works for a zombie. */
bool procfs_cpu_ns(pid_t pid, uint64_t *cpu_ns);

bool procfs_read_stat(pid_t pid, struct procfs_stat *stat);
/* This also takes the id of a thread. */
bool procfs_read_ids(pid_t pid, struct procfs_ids *ids);

/* Each appends a pid_t for each thread of a process, or each child of one thread. */
void procfs_list_threads(pid_t pid, GArray *threads);
void procfs_list_children_of_thread(pid_t pid, pid_t thread, GArray *children);

/* Appends the pid_t of each child of a process that has `threads` threads. */
void procfs_list_children(pid_t pid, uint64_t threads, GArray *children);

/* The contents of /proc/PID/NAME with a NUL after them, which the caller frees, or NULL. `size` may
 * be NULL. */
char *procfs_read(pid_t pid, const char *name, size_t *size);

/* Reads the start of /proc/PID/task/THREAD/NAME as a string, or returns false with errno set. It is
 * for files that are read often: `*descriptor` starts as -1, and keeps the file open while there
 * are descriptors to spare. The caller closes it with procfs_close(). */
bool procfs_reread(int *descriptor, pid_t pid, pid_t thread, const char *name, char *text,
                   size_t capacity);
void procfs_close(int *descriptor);

/* The path of /proc/PID/NAME, which the caller frees. */
char *procfs_path(pid_t pid, const char *name);

#endif
