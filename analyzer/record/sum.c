#include "analyzer/record/sum.h"

#include "analyzer/record/calls/arcs.h"
#include "analyzer/record/calls/doubts.h"
#include "analyzer/record/unsampled.h"
#include "gmon/combine/merge.h"
#include "gmon/read/read.h"

static const struct gmon_merge_options merge_options = {.processes_apart = true,
                                                        .any_program = true};

struct summation {
    struct record_folder *folder;
    struct gmon_merge *merge;
    GHashTable *word_sizes; /* by a program's path, since one command may run programs of both */
    GArray *pauses;         /* struct record_pause */
    GPtrArray *notices;
    struct call_service *calls;
    uint64_t arc_count; /* of the runs so far */
};

/* Past this many arcs, as in a large build, the calls of further runs are pooled by program. */
enum { MOST_ARCS_BY_THREAD = 500000 };

/* Returns NULL if there is no such file, or it cannot be read. */
static struct gmon_profile *read_profile(struct summation *summation, const char *path,
                                         bool is_live)
{
    if (!path)
        return NULL;
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    g_autoptr(GError) error = NULL;
    if (gmon_read_file(profile, path, &(struct gmon_read_options){0}, NULL, &error))
        return g_steal_pointer(&profile);
    /* A process that was killed before it recorded anything leaves a live file with no header. */
    if (!is_live || error->code != GMON_ERROR_FORMAT) {
        gmon_notice(summation->notices, "%s", error->message);
        summation->folder->keep = true;
    }
    return NULL;
}

/* The calls and the samples together. It only grows during a run. */
static uint64_t amount_recorded(const struct gmon_profile *profile)
{
    uint64_t amount = 0;
    for (guint i = 0; i < profile->arcs->len; i++)
        amount = gmon_saturating_add(amount, GMON_ARC(profile, i)->count);
    for (guint i = 0; i < profile->frames->len; i++)
        amount = gmon_saturating_add(amount, GMON_FRAME(profile, i)->weight);
    return amount;
}

/* A live file holds the whole run, unless it could not grow. A finished profile holds all that was
 * recorded when it was written, which may have been long before the end, as by arcprof_dump(). So
 * if the live file is cut, the one that holds more is taken. */
static struct gmon_profile *read_run(struct summation *summation,
                                     const struct record_run_files *files)
{
    g_autoptr(GmonProfile) live = read_profile(summation, files->live, true);
    if (live && !live->run.spilled)
        return g_steal_pointer(&live);
    g_autoptr(GmonProfile) finished = read_profile(summation, files->finished, false);
    if (finished && (!live || amount_recorded(finished) >= amount_recorded(live)))
        return g_steal_pointer(&finished);
    return g_steal_pointer(&live);
}

/* Returns 0 if the run had several processes. */
static uint32_t only_pid(const struct gmon_profile *run)
{
    uint32_t pid = run->threads->len > 0 ? GMON_THREAD(run, 0)->pid : 0;
    for (guint i = 1; i < run->threads->len; i++)
        if (GMON_THREAD(run, i)->pid != pid)
            return 0;
    return pid;
}

static void clear_pause(void *pause)
{
    g_free(((struct record_pause *)pause)->program);
}

static void note_program(struct summation *summation, const struct gmon_profile *run)
{
    const char *program = GMON_MODULE(run, GMON_EXECUTABLE)->path;
    if (!program)
        return;
    g_hash_table_insert(summation->word_sizes, g_strdup(program),
                        GUINT_TO_POINTER(run->target.word_size));
    if (run->run.paused_ns == 0)
        return;
    struct record_pause pause = {g_strdup(program), only_pid(run), run->run.paused_ns};
    g_array_append_val(summation->pauses, pause);
}

static void add_run(struct summation *summation, const struct record_run_files *files)
{
    g_autoptr(GmonProfile) run = read_run(summation, files);
    g_autoptr(GError) error = NULL;
    if (!run)
        return;
    const char *path = files->live ? files->live : files->finished;
    const struct run_counters *counters =
        summation->calls ? call_service_run(summation->calls, path) : NULL;
    if (counters)
        record_add_counted_arcs(run, counters, &summation->calls->modules,
                                summation->arc_count > MOST_ARCS_BY_THREAD);
    else if (summation->calls)
        record_doubt_uncounted_run(run, &summation->calls->modules, summation->notices);
    summation->arc_count += run->arcs->len;
    if (gmon_merge_add(summation->merge, run, 1, path, &error)) {
        note_program(summation, run);
    } else {
        gmon_notice(summation->notices, "%s", error->message);
        summation->folder->keep = true;
    }
}

/* Processes may have loaded a temporary copy of the runtime, which is about to be removed. */
static void name_original_runtime(struct gmon_profile *sum, const struct record_folder *folder)
{
    for (guint i = 0; i < sum->modules->len; i++) {
        struct gmon_module *module = GMON_MODULE(sum, i);
        if (g_strcmp0(module->path, folder->runtime) == 0) {
            g_free(module->path);
            module->path = g_strdup(folder->original_runtime);
        }
    }
}

/* How well a program would serve as the executable. Its `kind` counts first. */
struct candidate {
    enum { NOT_A_PROGRAM, NOT_SAMPLED, SAMPLED, COUNTS_CALLS } kind;
    uint64_t cpu_ns;
};

static uint32_t choose_executable(const struct gmon_profile *sum)
{
    g_autofree struct candidate *candidates = g_new0(struct candidate, sum->modules->len);
    for (guint i = 0; i < sum->threads->len; i++) {
        const struct gmon_thread *thread = GMON_THREAD(sum, i);
        struct candidate *candidate = &candidates[thread->program];
        candidate->kind = MAX(candidate->kind, thread->is_main ? SAMPLED : NOT_SAMPLED);
        candidate->cpu_ns += thread->cpu_ns;
    }
    for (guint i = 0; i < sum->arcs->len; i++)
        if (GMON_ARC(sum, i)->thread != GMON_NONE)
            candidates[GMON_THREAD(sum, GMON_ARC(sum, i)->thread)->program].kind = COUNTS_CALLS;

    uint32_t best = GMON_EXECUTABLE;
    for (uint32_t i = 1; i < sum->modules->len; i++)
        if (candidates[i].kind != candidates[best].kind
                ? candidates[i].kind > candidates[best].kind
                : candidates[i].cpu_ns > candidates[best].cpu_ns)
            best = i;
    return best;
}

/* Returns a copy of `sum` whose executable is `program`, or NULL. A merge takes its executable from
 * the first profile that it is given, so an empty profile of `program` goes first. */
static struct gmon_profile *with_executable(const struct gmon_profile *sum,
                                            const struct gmon_module *program,
                                            GHashTable *word_sizes)
{
    g_autoptr(GmonProfile) empty = gmon_profile_new();
    empty->target = sum->target;
    void *word_size = program->path ? g_hash_table_lookup(word_sizes, program->path) : NULL;
    if (word_size)
        empty->target.word_size = (uint8_t)GPOINTER_TO_UINT(word_size);
    GMON_MODULE(empty, GMON_EXECUTABLE)->path = g_strdup(program->path);
    GMON_MODULE(empty, GMON_EXECUTABLE)->build_id = g_strdup(program->build_id);
    struct gmon_merge *merge = gmon_merge_new(merge_options);
    bool added = gmon_merge_add(merge, empty, 1, "the program", NULL) &&
                 gmon_merge_add(merge, sum, 1, "the sum", NULL);
    g_autoptr(GmonProfile) reordered = gmon_merge_finish(merge, NULL);
    return added ? g_steal_pointer(&reordered) : NULL;
}

struct gmon_profile *record_sum(struct record_folder *folder, struct call_service *calls,
                                const GPtrArray *processes, uint64_t total_ns, GPtrArray *notices)
{
    g_autoptr(GArray) runs = record_folder_list(folder);
    g_autoptr(GHashTable) word_sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) pauses = g_array_new(false, false, sizeof(struct record_pause));
    g_array_set_clear_func(pauses, clear_pause);
    struct summation summation = {
        folder, gmon_merge_new(merge_options), word_sizes, pauses, notices, calls, 0};
    for (guint i = 0; i < runs->len; i++)
        add_run(&summation, &g_array_index(runs, struct record_run_files, i));
    g_autoptr(GmonProfile) sum = gmon_merge_finish(summation.merge, notices);
    if (sum->target.word_size == 0) /* No process loaded the runtime. */
        sum->target = (struct gmon_target){sizeof(void *), G_BYTE_ORDER == G_BIG_ENDIAN};
    sum->run.recorded = true;
    if (calls)
        record_mark_doubts(sum, calls, processes, notices);
    name_original_runtime(sum, folder);
    record_add_unsampled(sum, processes, pauses, total_ns);

    uint32_t program = choose_executable(sum);
    struct gmon_profile *reordered =
        program == GMON_EXECUTABLE ? NULL
                                   : with_executable(sum, GMON_MODULE(sum, program), word_sizes);
    return reordered ? reordered : g_steal_pointer(&sum);
}
