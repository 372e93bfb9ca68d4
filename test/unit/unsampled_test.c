#include "analyzer/record/unsampled.h"
#include "test/unit/unit.h"

enum { RATE = 1000, NS_PER_SAMPLE = 1000000, FIRST_PID = 100 };

/* A made-up command. Its times are in milliseconds, which are also the unit of the weights. */
struct command {
    struct gmon_profile *sum;
    GPtrArray *processes;
    uint64_t total_ms, paused_ms;
    uint32_t paused_pid;
    uint64_t ms_by_cause[ARCPROF_MARK_LIMIT];
};

static void free_process(void *process)
{
    g_array_unref(((struct record_process *)process)->programs);
    g_free(process);
}

static void add_measured_process(struct command *command, uint32_t pid, uint64_t ms,
                                 enum arcprof_mark obstacle)
{
    static char sampled_path[] = "/sampled", other_path[] = "/other";
    struct record_process *process = g_new0(struct record_process, 1);
    process->pid = process->ids.inner_pid = (pid_t)pid;
    process->cpu_ns = ms * NS_PER_SAMPLE;
    process->readings = 2;
    process->programs = g_array_new(false, false, sizeof(struct record_program));
    struct record_program program = {
        .path = obstacle == RECORD_NO_OBSTACLE ? sampled_path : other_path,
        .obstacle = obstacle,
        .cpu_ns = process->cpu_ns,
    };
    g_array_append_val(process->programs, program);
    g_ptr_array_add(command->processes, process);
}

static void add_sampled_process(struct command *command, uint32_t pid, uint64_t ms, bool sandboxed)
{
    struct gmon_thread thread = {.pid = pid,
                                 .rate = RATE,
                                 .threads = 1,
                                 .cpu_ns = ms * NS_PER_SAMPLE,
                                 .is_main = true,
                                 .sandboxed = sandboxed};
    struct gmon_frame frame = {
        .address = 0x1000, .weight = ms, .parent = GMON_NONE, .thread = command->sum->threads->len};
    g_array_append_val(command->sum->threads, thread);
    g_array_append_val(command->sum->frames, frame);
}

static void add_random_process(struct command *command, uint32_t pid, GRand *random)
{
    uint64_t sampled_ms = (uint64_t)g_rand_int_range(random, 0, 500);
    uint64_t unsampled_ms = (uint64_t)g_rand_int_range(random, 10, 500);
    static const enum arcprof_mark causes[] = {ARCPROF_MARK_UNSAMPLED, ARCPROF_MARK_SANDBOXED,
                                               ARCPROF_MARK_STATIC, ARCPROF_MARK_ENVIRONMENT};
    enum arcprof_mark cause = causes[g_rand_int_range(random, 0, G_N_ELEMENTS(causes))];
    bool has_runtime = cause == ARCPROF_MARK_UNSAMPLED || cause == ARCPROF_MARK_SANDBOXED;
    if (has_runtime)
        add_sampled_process(command, pid, sampled_ms, cause == ARCPROF_MARK_SANDBOXED);
    uint64_t ms = unsampled_ms + (has_runtime ? sampled_ms : 0);
    add_measured_process(command, pid, ms, has_runtime ? RECORD_NO_OBSTACLE : cause);
    command->ms_by_cause[cause] += unsampled_ms;
    command->total_ms += ms;
}

static struct command random_command(GRand *random)
{
    struct command command = {.sum = gmon_profile_new(),
                              .processes = g_ptr_array_new_with_free_func(free_process)};
    GMON_MODULE(command.sum, GMON_EXECUTABLE)->path = g_strdup("/sampled");
    uint32_t count = (uint32_t)g_rand_int_range(random, 1, 20);
    for (uint32_t i = 0; i < count; i++)
        add_random_process(&command, FIRST_PID + i, random);

    /* One process is fully sampled, apart from a pause. */
    command.paused_ms = (uint64_t)g_rand_int_range(random, 0, 1000);
    command.paused_pid = FIRST_PID + count;
    command.sum->run.paused_ns = command.paused_ms * NS_PER_SAMPLE;
    add_sampled_process(&command, command.paused_pid, 50, false);
    add_measured_process(&command, command.paused_pid, 50 + command.paused_ms, RECORD_NO_OBSTACLE);
    command.total_ms += 50 + command.paused_ms;

    /* Others ended before any poll. */
    uint64_t unseen_ms = (uint64_t)g_rand_int_range(random, 0, 3) * 100;
    command.ms_by_cause[ARCPROF_MARK_UNSAMPLED] += unseen_ms;
    command.total_ms += unseen_ms;
    return command;
}

START_TEST(each_cause_gets_its_time_and_the_total_is_the_kernels)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    struct command command = random_command(random);
    g_autoptr(GArray) pauses = g_array_new(false, false, sizeof(struct record_pause));
    struct record_pause pause = {GMON_MODULE(command.sum, GMON_EXECUTABLE)->path,
                                 command.paused_pid, command.sum->run.paused_ns};
    g_array_append_val(pauses, pause);
    record_add_unsampled(command.sum, command.processes, pauses, command.total_ms * NS_PER_SAMPLE);

    uint64_t ms_by_cause[ARCPROF_MARK_LIMIT] = {0}, frames_ms = 0, threads_ns = 0;
    for (guint i = 0; i < command.sum->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(command.sum, i);
        frames_ms += frame->weight;
        if (frame->module == GMON_MODULE_MARK)
            ms_by_cause[frame->address] += frame->weight;
    }
    for (guint i = 0; i < command.sum->threads->len; i++)
        threads_ns += GMON_THREAD(command.sum, i)->cpu_ns;
    ck_assert_mem_eq(ms_by_cause, command.ms_by_cause, sizeof ms_by_cause);
    ck_assert_uint_eq(frames_ms + command.paused_ms, command.total_ms);
    ck_assert_uint_eq(threads_ns, frames_ms * NS_PER_SAMPLE);
    gmon_profile_free(command.sum);
    g_ptr_array_unref(command.processes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_cause_gets_its_time_and_the_total_is_the_kernels, 0, 200);
}
