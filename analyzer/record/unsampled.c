/* The unsampled time is the kernel's total less the time in the profile. It is shared out in three
 * steps, from what is best known to what is least:
 *
 * 1. A process that the monitor saw gets its measured time less its sampled time.
 * 2. The rest was used between polls. It is split in proportion to estimates: the monitor's for the
 *    processes that cannot be sampled, and the usual cost of starting and ending for the others.
 * 3. What those estimates cannot explain is charged to no particular program. */
#include "analyzer/record/unsampled.h"

#include "analyzer/record/clock.h"

#include <math.h>
#include <string.h>

/* The usual lengths of the times in which no sample can fall. */
#define START_NS 6e5 /* exec, the dynamic loader and exit */
#define EXIT_NS 3e5  /* exit alone */
#define FORK_NS 1e5  /* in a forked child, until the runtime has started its timer */
/* An estimate is scaled up by at most this factor. */
#define MAX_SCALE 20.0
/* Less than this in all, with no particular cause, is within the rounding of the samples. */
#define NEGLIGIBLE_NS 1e7
/* The unit of the weights if no process was sampled. */
enum { DEFAULT_RATE = 1000 };

/* What the profile has for the processes with one pid. */
struct recorded_process {
    uint32_t thread;     /* its last thread in the profile */
    double unmatched_ns; /* its frames and pauses, less what has been matched to a measurement */
    bool is_sandboxed, was_measured;
};

/* What the profile has for one program. */
struct recorded_program {
    /* The time of this program that is accounted for but belongs to no single pid, less what has
     * been matched: the frames of pooled threads, and the pauses of runs that forked. */
    double unmatched_ns;
    bool is_sandboxed;
};

/* Unsampled time with one program, process and cause. */
struct charge {
    struct gmon_thread thread;
    enum arcprof_mark cause;
    double measured_ns, estimated_ns;
};

struct accounts {
    struct gmon_profile *sum;
    GHashTable *modules;   /* from a path to the index of its module */
    GHashTable *processes; /* from a pid to its struct recorded_process */
    GArray *programs;      /* struct recorded_program, one for each module */
    GHashTable *charge_index;
    GPtrArray *charges; /* struct charge */
    double sampled_ns;  /* the time in all frames */
};

#define PROGRAM(accounts, i) (&g_array_index((accounts)->programs, struct recorded_program, i))

static uint32_t find_or_add_module(struct accounts *accounts, const char *path)
{
    void *index;
    if (g_hash_table_lookup_extended(accounts->modules, path, NULL, &index))
        return GPOINTER_TO_UINT(index);
    GArray *modules = accounts->sum->modules;
    struct gmon_module module = {.path = g_strdup(path)};
    g_hash_table_insert(accounts->modules, module.path, GUINT_TO_POINTER(modules->len));
    g_array_append_val(modules, module);
    g_array_set_size(accounts->programs, modules->len);
    return modules->len - 1;
}

static struct recorded_process *find_process(const struct accounts *accounts, uint32_t pid)
{
    return g_hash_table_lookup(accounts->processes, GUINT_TO_POINTER(pid));
}

/* A runtime records the pid in its own namespace, and the recorder the one that it sees. */
static struct recorded_process *find_measured(const struct accounts *accounts,
                                              const struct record_process *process)
{
    struct recorded_process *recorded = find_process(accounts, (uint32_t)process->pid);
    return recorded ? recorded : find_process(accounts, (uint32_t)process->ids.inner_pid);
}

static void index_threads(struct accounts *accounts)
{
    for (guint i = 0; i < accounts->sum->threads->len; i++) {
        const struct gmon_thread *thread = GMON_THREAD(accounts->sum, i);
        PROGRAM(accounts, thread->program)->is_sandboxed |= thread->sandboxed;
        if (thread->pid == 0)
            continue;
        struct recorded_process *process = find_process(accounts, thread->pid);
        if (!process) {
            process = g_new0(struct recorded_process, 1);
            g_hash_table_insert(accounts->processes, GUINT_TO_POINTER(thread->pid), process);
        }
        process->thread = i;
        process->is_sandboxed |= thread->sandboxed;
    }
}

static void index_profile(struct accounts *accounts)
{
    const struct gmon_profile *sum = accounts->sum;
    g_array_set_size(accounts->programs, sum->modules->len);
    for (guint i = 0; i < sum->modules->len; i++)
        if (GMON_MODULE(sum, i)->path)
            g_hash_table_insert(accounts->modules, GMON_MODULE(sum, i)->path, GUINT_TO_POINTER(i));
    index_threads(accounts);
    for (guint i = 0; i < sum->frames->len; i++) {
        const struct gmon_thread *thread = GMON_THREAD(sum, GMON_FRAME(sum, i)->thread);
        double ns = frame_ns(sum, GMON_FRAME(sum, i));
        accounts->sampled_ns += ns;
        if (thread->pid)
            find_process(accounts, thread->pid)->unmatched_ns += ns;
        else
            PROGRAM(accounts, thread->program)->unmatched_ns += ns;
    }
}

static void add_pause(struct accounts *accounts, const struct record_pause *pause)
{
    struct recorded_process *process = find_process(accounts, pause->pid);
    uint32_t program = find_or_add_module(accounts, pause->program);
    *(process ? &process->unmatched_ns : &PROGRAM(accounts, program)->unmatched_ns) +=
        (double)pause->cpu_ns;
}

static struct charge *find_or_add_charge(struct accounts *accounts, struct gmon_thread thread,
                                         enum arcprof_mark cause)
{
    g_autofree char *key = g_strdup_printf("%u %u %u", thread.program, thread.pid, cause);
    struct charge *charge = g_hash_table_lookup(accounts->charge_index, key);
    if (!charge) {
        charge = g_new(struct charge, 1);
        *charge = (struct charge){.thread = thread, .cause = cause};
        g_hash_table_insert(accounts->charge_index, g_steal_pointer(&key), charge);
        g_ptr_array_add(accounts->charges, charge);
    }
    return charge;
}

/* The charge for the many short processes of a program. */
static struct charge *pooled_charge(struct accounts *accounts, uint32_t program,
                                    enum arcprof_mark cause)
{
    return find_or_add_charge(accounts, (struct gmon_thread){.program = program}, cause);
}

/* A process that was seen only once is pooled, because its estimate stands for others too. */
static struct charge *process_charge(struct accounts *accounts,
                                     const struct record_process *process, uint32_t program,
                                     enum arcprof_mark cause)
{
    if (process->readings == 1 && !process->was_reaped)
        return pooled_charge(accounts, program, cause);
    struct gmon_thread thread = {.program = program, .pid = (uint32_t)process->pid};
    const struct recorded_process *recorded = find_measured(accounts, process);
    const struct gmon_thread *sampled =
        recorded ? GMON_THREAD(accounts->sum, recorded->thread) : NULL;
    if (sampled && sampled->program == program) {
        /* Reports must see the same process as in the runtime's own threads. */
        thread.pid = sampled->pid;
        thread.process = sampled->process;
        thread.rank = sampled->rank;
    } else {
        thread.threads = MAX(process->stat.threads, 1);
    }
    g_strlcpy(thread.name, process->stat.name, sizeof thread.name);
    return find_or_add_charge(accounts, thread, cause);
}

/* Takes up to `wanted_ns` from `*available_ns`, and returns how much it took. */
static double take(double *available_ns, double wanted_ns)
{
    double taken_ns = MIN(*available_ns, wanted_ns);
    *available_ns -= taken_ns;
    return taken_ns;
}

/* Charges `unsampled_ns` to the last program of a process, which had no obstacle. */
static void charge_sampled_program(struct accounts *accounts, const struct record_process *process,
                                   const struct record_program *last, double unsampled_ns)
{
    const struct recorded_process *recorded = find_measured(accounts, process);
    uint32_t program = last->is_guess && recorded
                           ? GMON_THREAD(accounts->sum, recorded->thread)->program
                           : find_or_add_module(accounts, last->path);
    unsampled_ns -= take(&PROGRAM(accounts, program)->unmatched_ns, unsampled_ns);
    /* A child that is forked inside a sandbox has no threads of its own in the profile. */
    bool is_sandboxed =
        recorded ? recorded->is_sandboxed : PROGRAM(accounts, program)->is_sandboxed;
    struct charge *charge = process_charge(
        accounts, process, program, is_sandboxed ? ARCPROF_MARK_SANDBOXED : ARCPROF_MARK_UNSAMPLED);
    charge->measured_ns += unsampled_ns;
    if (!process->was_reaped)
        charge->estimated_ns += is_sandboxed ? (double)process->missed_ns : EXIT_NS;
}

static void charge_measured_process(struct accounts *accounts, const struct record_process *process)
{
    double unsampled_ns = (double)process->cpu_ns;
    struct recorded_process *recorded = find_measured(accounts, process);
    if (recorded) {
        unsampled_ns -= take(&recorded->unmatched_ns, unsampled_ns);
        recorded->was_measured = true;
    }
    for (guint i = 0; i < process->programs->len; i++) {
        const struct record_program *program = RECORD_PROGRAM(process, i);
        bool is_last = i + 1 == process->programs->len;
        /* A guess about a process that had ended counts for less than a run in the profile. */
        bool is_refuted =
            program->is_guess && recorded && process->programs->len == 1 &&
            strcmp(GMON_THREAD(accounts->sum, recorded->thread)->name, process->stat.name) == 0;
        if (program->obstacle != RECORD_NO_OBSTACLE && !is_refuted) {
            struct charge *charge = process_charge(
                accounts, process, find_or_add_module(accounts, program->path), program->obstacle);
            charge->measured_ns +=
                is_last ? unsampled_ns : take(&unsampled_ns, (double)program->cpu_ns);
            charge->estimated_ns += is_last ? (double)process->missed_ns : 0;
        } else if (is_last) {
            charge_sampled_program(accounts, process, program, unsampled_ns);
        }
    }
}

/* Estimates the start of each program that loaded the runtime in a process that no poll saw. */
static void charge_unmeasured_starts(struct accounts *accounts)
{
    for (guint i = 0; i < accounts->sum->threads->len; i++) {
        const struct gmon_thread *thread = GMON_THREAD(accounts->sum, i);
        const struct recorded_process *recorded = find_process(accounts, thread->pid);
        if (!thread->is_main || (recorded && recorded->was_measured))
            continue;
        enum arcprof_mark cause =
            thread->sandboxed ? ARCPROF_MARK_SANDBOXED : ARCPROF_MARK_UNSAMPLED;
        pooled_charge(accounts, thread->program, cause)->estimated_ns +=
            (thread->process == 0 ? START_NS : FORK_NS) * (double)thread->threads;
    }
}

/* Changes each charge's `measured_ns` so that they add up to `unsampled_ns`. Time with a known
 * cause is never reduced. Time with none may be, since it holds the chance error of the samples. */
static void balance(struct accounts *accounts, double unsampled_ns)
{
    double with_cause_ns = 0, without_cause_ns = 0, estimated_ns = 0;
    for (guint i = 0; i < accounts->charges->len; i++) {
        const struct charge *charge = accounts->charges->pdata[i];
        *(charge->cause == ARCPROF_MARK_UNSAMPLED ? &without_cause_ns : &with_cause_ns) +=
            charge->measured_ns;
        estimated_ns += charge->estimated_ns;
    }
    double rest_ns = MAX(unsampled_ns - with_cause_ns, 0);
    double kept = without_cause_ns > 0 ? take(&rest_ns, without_cause_ns) / without_cause_ns : 0;
    double scale = estimated_ns > 0 ? take(&rest_ns, estimated_ns * MAX_SCALE) / estimated_ns : 0;
    for (guint i = 0; i < accounts->charges->len; i++) {
        struct charge *charge = accounts->charges->pdata[i];
        if (charge->cause == ARCPROF_MARK_UNSAMPLED)
            charge->measured_ns *= kept;
        charge->measured_ns += charge->estimated_ns * scale;
    }
    /* A profile needs at least one program. */
    if (rest_ns >= NEGLIGIBLE_NS || accounts->charges->len + accounts->sum->threads->len == 0)
        pooled_charge(accounts, find_or_add_module(accounts, RECORD_SHORT_PROGRAMS),
                      ARCPROF_MARK_UNSAMPLED)
            ->measured_ns += rest_ns;
}

static double time_without_cause(const GPtrArray *charges)
{
    double ns = 0;
    for (guint i = 0; i < charges->len; i++) {
        const struct charge *charge = charges->pdata[i];
        ns += charge->cause == ARCPROF_MARK_UNSAMPLED ? charge->measured_ns : 0;
    }
    return ns;
}

static void append_charge(struct gmon_profile *sum, const struct charge *charge, uint32_t rate,
                          uint64_t weight, double cpu_ns)
{
    struct gmon_thread thread = charge->thread;
    thread.rate = rate;
    thread.start_module = GMON_MODULE_UNKNOWN;
    thread.cpu_ns = (uint64_t)cpu_ns;
    struct gmon_frame frame = {.address = charge->cause,
                               .weight = weight,
                               .module = GMON_MODULE_MARK,
                               .parent = GMON_NONE,
                               .thread = sum->threads->len};
    g_array_append_val(sum->threads, thread);
    g_array_append_val(sum->frames, frame);
}

/* `uncounted_ns` is the CPU time that the threads of `sum` have not read from their own clocks. */
static void store_charges(struct gmon_profile *sum, const GPtrArray *charges, double uncounted_ns)
{
    uint32_t rate = gmon_profile_highest_rate(sum, DEFAULT_RATE);
    bool is_negligible = time_without_cause(charges) < NEGLIGIBLE_NS;
    /* What rounding takes from one charge goes to the next with the same cause. */
    double remainders[ARCPROF_MARK_LIMIT] = {0};
    for (guint i = 0; i < charges->len; i++) {
        const struct charge *charge = charges->pdata[i];
        double exact = charge->measured_ns * rate / NS_PER_SECOND + remainders[charge->cause];
        double weight = floor(MAX(exact, 0) + 0.5);
        remainders[charge->cause] = exact - weight;
        bool says_nothing =
            charge->cause == ARCPROF_MARK_UNSAMPLED && (is_negligible || weight == 0);
        if (!says_nothing || sum->threads->len == 0)
            append_charge(sum, charge, rate, (uint64_t)weight,
                          take(&uncounted_ns, charge->measured_ns));
    }
}

void record_add_unsampled(struct gmon_profile *sum, const GPtrArray *processes,
                          const GArray *pauses, uint64_t total_ns)
{
    g_autoptr(GHashTable) modules = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) recorded = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) programs = g_array_new(false, true, sizeof(struct recorded_program));
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) charges = g_ptr_array_new_with_free_func(g_free);
    struct accounts accounts = {sum, modules, recorded, programs, index, charges, 0};
    index_profile(&accounts);
    for (guint i = 0; i < pauses->len; i++)
        add_pause(&accounts, &g_array_index(pauses, struct record_pause, i));
    for (guint i = 0; i < processes->len; i++)
        charge_measured_process(&accounts, processes->pdata[i]);
    charge_unmeasured_starts(&accounts);

    double profiled_ns = (double)total_ns - (double)sum->run.paused_ns;
    balance(&accounts, profiled_ns - accounts.sampled_ns);
    for (guint i = 0; i < sum->threads->len; i++)
        profiled_ns -= (double)GMON_THREAD(sum, i)->cpu_ns;
    store_charges(sum, charges, MAX(profiled_ns, 0));
}
