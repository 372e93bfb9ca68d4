#include "analyzer/record/outside/waits.h"

#include "analyzer/record/outside/wait_kind.h"

#include <errno.h>
#include <unistd.h>

enum {
    LINE_SIZE = 256,
    ARGUMENT_COUNT = 6,
    /* This much of a stack is read at once, which is all that most waits need. */
    TOP_SIZE = 2048,
    /* Reading a process's mappings takes at most one part in this many of the time: in order to
     * explain a stack that is cut, and otherwise. */
    CUT_COST_RATIO = 200,
    USUAL_COST_RATIO = 5000,
};

static bool read_counts(int *descriptor, pid_t pid, pid_t tid, struct thread_look *look)
{
    char line[LINE_SIZE], *next = line;
    if (!procfs_reread(descriptor, pid, tid, "schedstat", line, sizeof line))
        return false;
    look->cpu_ns = strtoll(next, &next, 10);
    look->ready_ns = strtoll(next, &next, 10);
    look->runs = strtoull(next, &next, 10);
    return true;
}

bool waits_kernel_has_counts(void)
{
    int descriptor = -1;
    struct thread_look look;
    bool has_counts = read_counts(&descriptor, getpid(), getpid(), &look) && look.runs > 0;
    procfs_close(&descriptor);
    return has_counts;
}

bool waits_read_counts(struct watched_thread *thread, struct thread_look *look)
{
    return !look->has_counts ||
           read_counts(&thread->counts_file, thread->process->pid, thread->tid, look);
}

/* The letter for the thread's state in proc(5), which anybody may read. */
static char read_state(const struct watched_thread *thread)
{
    char line[LINE_SIZE];
    int descriptor = -1;
    bool was_read =
        procfs_reread(&descriptor, thread->process->pid, thread->tid, "stat", line, sizeof line);
    procfs_close(&descriptor);
    const char *name_end = was_read ? strrchr(line, ')') : NULL;
    return (char)(name_end && name_end[1] ? name_end[2] : 'X');
}

static bool read_system_call(struct watched_thread *thread, char line[LINE_SIZE])
{
    return procfs_reread(&thread->system_call_file, thread->process->pid, thread->tid, "syscall",
                         line, LINE_SIZE);
}

/* The line is "NUMBER ARGUMENTS... SP PC", or "-1 SP PC" outside a system call. */
static long parse_system_call(char *line, struct registers *registers)
{
    long number = strtol(line, &line, 10);
    for (unsigned i = 0; i < ARGUMENT_COUNT && number >= 0; i++) {
        uint64_t argument = strtoull(line, &line, 16);
#ifdef __x86_64__
        /* vfork() keeps its return address in one of these. */
        static const uint8_t columns[ARGUMENT_COUNT] = {5, 4, 1, 10, 8, 9};
        registers->by_column[columns[i]] = argument;
#else
        (void)argument;
#endif
    }
    registers->by_column[ARCPROF_SP_COLUMN] = strtoull(line, &line, 16);
    registers->by_column[ARCPROF_PC_COLUMN] = strtoull(line, &line, 16);
    return number;
}

/* A thread that left its wait while the top of its stack was read keeps only its PC. */
static void walk(struct watched_thread *thread, const char *line, const struct registers *registers,
                 struct stack *stack)
{
    struct address_space *space = &thread->process->space;
    uint64_t words[TOP_SIZE / sizeof(uint64_t)], pc = registers->by_column[ARCPROF_PC_COLUMN];
    struct stack_copy top = {registers->by_column[ARCPROF_SP_COLUMN] & ~(uint64_t)7,
                             (const uint8_t *)words, 0};
    top.size = address_space_read(space, top.start, words, sizeof words);
    char again[LINE_SIZE];
    bool has_stayed = read_system_call(thread, again) && strcmp(line, again) == 0;

    address_space_refresh(space, address_space_find(space, pc) ? USUAL_COST_RATIO : 0);
    stack_set_innermost(stack, pc);
    if (!has_stayed || (thread->process->program && !thread->process->program->is_native))
        return;
    unwind_blocked(space, registers, top, stack);
    if (stack->is_cut && address_space_refresh(space, CUT_COST_RATIO))
        unwind_blocked(space, registers, top, stack);
}

static enum arcprof_mark kind_of_wait(const struct watched_thread *thread, long number)
{
    const struct mapped_file *program = thread->process->program;
    /* A thread that was stopped on its way out of a system call still shows that call. */
    char state = read_state(thread);
    if (state == 'T' || state == 't')
        return ARCPROF_MARK_WAIT_STOPPED;
    if (number < 0)
        return ARCPROF_MARK_WAIT_DISK;
    enum arcprof_mark kind =
        program && !program->is_native ? ARCPROF_MARK_WAIT_OTHER : wait_kind_of_system_call(number);
    return state == 'D' && kind != ARCPROF_MARK_WAIT_CHILD ? ARCPROF_MARK_WAIT_DISK : kind;
}

/* Seeing a stack takes the right to trace the thread. A process that is not dumpable, or belongs to
 * another user, hides its program too. One that shows its program is guarded by a security module.
 */
static void find_hidden_wait(struct tasks *tasks, struct watched_thread *thread,
                             struct thread_look *look)
{
    char state = read_state(thread);
    thread->has_ended = state == 'Z' || state == 'X';
    if (thread->has_ended || state == 'R')
        return;
    g_autofree char *link = procfs_path(thread->process->pid, "exe");
    bool shows_program = readlink(link, &(char){0}, 1) > 0;
    look->wait = observations_add_mark(
        &tasks->observations, tasks_observed_thread(tasks, thread, NULL), GMON_NONE,
        shows_program ? ARCPROF_MARK_WAIT_UNTRACED : ARCPROF_MARK_WAIT_HIDDEN);
}

void waits_find(struct tasks *tasks, struct watched_thread *thread, struct thread_look *look)
{
    char line[LINE_SIZE];
    look->wait = GMON_NONE;
    if (!read_system_call(thread, line)) {
        find_hidden_wait(tasks, thread, look);
        return;
    }
    if (g_str_has_prefix(line, "running"))
        return;
    struct registers registers = {0};
    long number = parse_system_call(line, &registers);
    if (registers.by_column[ARCPROF_PC_COLUMN] == 0) { /* a zombie, or a thread of io_uring */
        char state = read_state(thread);
        thread->has_ended = state == 'Z' || state == 'X';
        return;
    }
    if (wait_account_has_slept(&thread->account, look) && thread->account.last.wait != GMON_NONE) {
        look->wait = thread->account.last.wait;
        return;
    }
    struct stack *stack = tasks->stack;
    walk(thread, line, &registers, stack);
    stack->frames[0] -= number >= 0; /* into the instruction that made the system call */
    uint32_t observed = tasks_observed_thread(tasks, thread, stack);
    uint32_t frame =
        observations_add_stack(&tasks->observations, observed, &thread->process->space, stack);
    look->wait =
        observations_add_mark(&tasks->observations, observed, frame, kind_of_wait(thread, number));
}
