#include "analyzer/record/outside/tasks.h"

static void free_thread(void *element)
{
    struct watched_thread *thread = element;
    procfs_close(&thread->counts_file);
    procfs_close(&thread->system_call_file);
    g_clear_pointer(&thread->account.samples, g_hash_table_unref);
    g_free(thread);
}

static void free_process(void *element)
{
    struct watched_process *process = element;
    g_ptr_array_unref(process->threads);
    address_space_clear(&process->space);
    g_free(process);
}

void tasks_init(struct tasks *tasks)
{
    *tasks = (struct tasks){.processes = g_ptr_array_new_with_free_func(free_process),
                            .by_pid = g_hash_table_new(NULL, NULL),
                            .by_tid = g_hash_table_new(NULL, NULL),
                            .stack = g_new(struct stack, 1)};
    observations_init(&tasks->observations);
}

void tasks_clear(struct tasks *tasks)
{
    g_ptr_array_unref(tasks->processes);
    g_hash_table_unref(tasks->by_pid);
    g_hash_table_unref(tasks->by_tid);
    g_free(tasks->stack);
    observations_clear(&tasks->observations);
}

static pid_t inner_id(pid_t id)
{
    struct procfs_ids ids;
    return procfs_read_ids(id, &ids) ? ids.inner_pid : id;
}

struct watched_process *tasks_process(struct tasks *tasks, pid_t pid)
{
    struct watched_process *process = tasks_find_process(tasks, pid);
    if (process)
        return process;
    process = g_new(struct watched_process, 1);
    *process = (struct watched_process){.pid = pid,
                                        .inner_pid = inner_id(pid),
                                        .threads = g_ptr_array_new_with_free_func(free_thread)};
    address_space_init(&process->space, &tasks->observations.files, pid);
    g_ptr_array_add(tasks->processes, process);
    g_hash_table_insert(tasks->by_pid, GINT_TO_POINTER(pid), process);
    tasks_thread(tasks, process, pid);
    return process;
}

struct watched_thread *tasks_thread(struct tasks *tasks, struct watched_process *process, pid_t tid)
{
    struct watched_thread *thread = tasks_find_thread(tasks, tid);
    if (thread && thread->process == process)
        return thread;
    thread = g_new(struct watched_thread, 1);
    *thread = (struct watched_thread){.tid = tid,
                                      .inner_tid =
                                          process->inner_pid == process->pid ? tid : inner_id(tid),
                                      .process = process,
                                      .number = ++process->threads_seen,
                                      .observed = GMON_NONE,
                                      .may_have_forked = true,
                                      .counts_file = -1,
                                      .system_call_file = -1};
    g_ptr_array_add(process->threads, thread);
    g_hash_table_insert(tasks->by_tid, GINT_TO_POINTER(tid), thread);
    return thread;
}

void tasks_name_thread(struct tasks *tasks, struct watched_thread *thread, const char *name)
{
    g_strlcpy(thread->name, name, sizeof thread->name);
    struct gmon_thread *observed = thread->observed == GMON_NONE
                                       ? NULL
                                       : GMON_THREAD(tasks->observations.profile, thread->observed);
    if (observed && observed->tid != 0) /* A pool keeps the name that it is found by. */
        g_strlcpy(observed->name, thread->name, sizeof observed->name);
}

void tasks_read_name(struct tasks *tasks, struct watched_thread *thread)
{
    char name[PROCFS_NAME_SIZE + 1];
    int descriptor = -1;
    if (procfs_reread(&descriptor, thread->process->pid, thread->tid, "comm", name, sizeof name) &&
        *name) {
        name[strlen(name) - 1] = '\0'; /* in place of the newline */
        tasks_name_thread(tasks, thread, name);
    }
    procfs_close(&descriptor);
}

uint32_t tasks_observed_thread(struct tasks *tasks, struct watched_thread *thread,
                               const struct stack *stack)
{
    struct watched_process *process = thread->process;
    if (thread->observed == GMON_NONE) {
        struct gmon_thread added = {.program =
                                        process->program ? process->program->module : GMON_NONE,
                                    .pid = (uint32_t)process->pid,
                                    .tid = (uint32_t)thread->tid,
                                    .number = thread->number,
                                    .start_module = GMON_MODULE_UNKNOWN,
                                    .is_main = thread->tid == process->pid};
        g_strlcpy(added.name, thread->name, sizeof added.name);
        if (stack)
            thread_start_vote(&thread->start_vote, &added, &process->space, stack);
        thread->observed = observations_add_thread(
            &tasks->observations, added,
            (struct observed_thread){.inner_pid = (uint32_t)process->inner_pid,
                                     .inner_tid = (uint32_t)thread->inner_tid});
    } else if (stack) {
        struct gmon_thread *observed = GMON_THREAD(tasks->observations.profile, thread->observed);
        if (observed->tid != 0)
            thread_start_vote(&thread->start_vote, observed, &process->space, stack);
    }
    OBSERVED_THREAD(&tasks->observations, thread->observed)->has_events |= thread->has_events;
    return thread->observed;
}

static void add_to_mark(struct tasks *tasks, struct watched_thread *thread, enum arcprof_mark mark,
                        int64_t ns)
{
    if (ns <= 0)
        return;
    uint32_t frame = observations_add_mark(
        &tasks->observations, tasks_observed_thread(tasks, thread, NULL), GMON_NONE, mark);
    GMON_FRAME(tasks->observations.profile, frame)->weight += (uint64_t)ns;
}

static void flush_account(struct tasks *tasks, struct watched_thread *thread)
{
    add_to_mark(tasks, thread, ARCPROF_MARK_WAIT_CPU,
                wait_account_flush(&thread->account, tasks->observations.profile));
    add_to_mark(tasks, thread, ARCPROF_MARK_KERNEL_REFUSED, thread->kernel_ns);
    thread->kernel_ns = 0;
}

void tasks_change_program(struct tasks *tasks, struct watched_process *process,
                          const struct mapped_file *program, const char *name)
{
    for (guint i = 0; i < process->threads->len; i++) {
        struct watched_thread *thread = process->threads->pdata[i];
        flush_account(tasks, thread);
        thread->observed = thread->account.last.wait = GMON_NONE;
        thread->active_looks = 0;
    }
    process->program = program;
    process->program_name = name;
    process->sampled_by = SAMPLED_BY_UNKNOWN;
    process->polls = 0;
}

static void remove_ended_threads(struct tasks *tasks, struct watched_process *process)
{
    for (guint i = process->threads->len; i-- > 0;) {
        struct watched_thread *thread = process->threads->pdata[i];
        if (!process->has_ended && (!thread->has_ended || thread->tid == process->pid))
            continue;
        flush_account(tasks, thread);
        if (tasks_find_thread(tasks, thread->tid) == thread)
            g_hash_table_remove(tasks->by_tid, GINT_TO_POINTER(thread->tid));
        g_ptr_array_remove_index_fast(process->threads, i);
    }
}

void tasks_remove_ended(struct tasks *tasks)
{
    for (guint i = tasks->processes->len; i-- > 0;) {
        struct watched_process *process = tasks->processes->pdata[i];
        remove_ended_threads(tasks, process);
        if (process->has_ended) {
            g_hash_table_remove(tasks->by_pid, GINT_TO_POINTER(process->pid));
            g_ptr_array_remove_index_fast(tasks->processes, i);
        }
    }
}
