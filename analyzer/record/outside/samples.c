#include "analyzer/record/outside/samples.h"

/* Reading a process's mappings for an unknown address takes at most this part of the time. */
enum { REFRESH_COST_RATIO = 200 };

static void add_sample(struct tasks *tasks, struct watched_thread *thread,
                       const struct perf_record *record, uint64_t period_ns)
{
    struct address_space *space = &thread->process->space;
    uint64_t pc = record->registers.by_column[ARCPROF_PC_COLUMN];
    if (!address_space_find(space, pc))
        address_space_refresh(space, REFRESH_COST_RATIO);
    struct stack *stack = tasks->stack;
    stack_set_innermost(stack, pc);
    if (record->is_native)
        unwind_sample(space, &record->registers, record->stack, record->chain, record->chain_length,
                      stack);
    struct gmon_profile *profile = tasks->observations.profile;
    uint32_t observed = tasks_observed_thread(tasks, thread, stack);
    uint32_t frame = observations_add_stack(&tasks->observations, observed, space, stack);
    GMON_FRAME(profile, frame)->weight += period_ns;
    GMON_THREAD(profile, observed)->samples++;
    thread->recent_samples_ns += (int64_t)period_ns;
}

/* The first code that exec maps is the program's. */
static void add_mapping(struct tasks *tasks, struct watched_process *process,
                        const struct perf_record *record)
{
    address_space_add(&process->space, record->mapping, record->name);
    if (process->program_name)
        return;
    const struct mapping *mapping = address_space_find(&process->space, record->mapping.start);
    tasks_change_program(tasks, process, mapping ? mapping->file : NULL,
                         g_intern_string(record->name));
}

static void add_child(struct tasks *tasks, struct watched_thread *child,
                      const struct perf_record *record)
{
    const struct watched_thread *creator = tasks_find_thread(tasks, record->parent_tid);
    if (!creator || child->account.last.time_ns != 0)
        return; /* A look has found the child already, and knows better. */
    tasks_name_thread(tasks, child, creator->name);
    const struct watched_process *parent = creator->process;
    if (parent != child->process) {
        address_space_copy(&child->process->space, &parent->space);
        tasks_change_program(tasks, child->process, parent->program, parent->program_name);
    }
}

/* The lost records may have told of new mappings. */
static void add_loss(struct tasks *tasks, uint64_t count)
{
    struct gmon_run *run = &tasks->observations.profile->run;
    run->lost_samples = gmon_saturating_add(run->lost_samples, count);
    for (guint i = 0; i < tasks->processes->len; i++)
        address_space_refresh(&((struct watched_process *)tasks->processes->pdata[i])->space,
                              REFRESH_COST_RATIO);
}

void samples_apply_record(struct tasks *tasks, const struct perf_record *record, uint64_t period_ns,
                          pid_t owner)
{
    if (record->kind == PERF_LOSS) {
        add_loss(tasks, record->lost_count);
        return;
    }
    struct watched_process *process = tasks_process(tasks, record->pid);
    struct watched_thread *thread = tasks_thread(tasks, process, record->tid);
    thread->has_events = true;
    if (record->kind == PERF_SAMPLE) {
        /* A thread that inherited events just as it was given its own is sampled twice. */
        thread->event_owner = thread->event_owner ? thread->event_owner : owner;
        if (thread->event_owner == owner && process->program_name &&
            process->sampled_by != SAMPLED_BY_RUNTIME)
            add_sample(tasks, thread, record, period_ns);
    } else if (record->kind == PERF_MAPPING) {
        add_mapping(tasks, process, record);
    } else if (record->kind == PERF_FORK) {
        add_child(tasks, thread, record);
    } else {
        if (record->kind == PERF_EXEC) {
            tasks_change_program(tasks, process, NULL, NULL);
            address_space_empty(&process->space);
        }
        tasks_name_thread(tasks, thread, record->name);
    }
}
