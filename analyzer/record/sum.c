#include "analyzer/record/sum.h"

#include "analyzer/record/calls/doubts.h"
#include "analyzer/record/unsampled.h"
#include "gmon/combine/merge.h"

static const struct gmon_merge_options merge_options = {.processes_apart = true,
                                                        .any_program = true};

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

static void note_program(struct record_sum *sum, const struct gmon_profile *run)
{
    const char *program = GMON_MODULE(run, GMON_EXECUTABLE)->path;
    if (!program)
        return;
    g_hash_table_insert(sum->word_sizes, g_strdup(program),
                        GUINT_TO_POINTER(run->target.word_size));
    if (run->run.paused_ns == 0)
        return;
    struct record_pause pause = {g_strdup(program), only_pid(run), run->run.paused_ns};
    g_array_append_val(sum->pauses, pause);
}

void record_sum_init(struct record_sum *sum)
{
    *sum = (struct record_sum){gmon_merge_new(merge_options),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               g_array_new(false, false, sizeof(struct record_pause))};
    g_array_set_clear_func(sum->pauses, clear_pause);
}

bool record_sum_add(struct record_sum *sum, const struct gmon_profile *run, const char *path,
                    GError **error)
{
    if (!gmon_merge_add(sum->merge, run, 1, path, error))
        return false;
    note_program(sum, run);
    return true;
}

static void note_observed_files(GHashTable *word_sizes, const struct mapped_files *files)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, files->all);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct mapped_file *file = value;
        if (file)
            g_hash_table_insert(word_sizes, g_strdup(file->path),
                                GUINT_TO_POINTER(file->word_size));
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

struct gmon_profile *record_sum_finish(struct record_sum *sum,
                                       const struct record_findings *findings, GPtrArray *notices)
{
    g_autoptr(GHashTable) word_sizes = sum->word_sizes;
    g_autoptr(GArray) pauses = sum->pauses;
    g_autoptr(GmonProfile) profile = gmon_merge_finish(sum->merge, notices);
    if (profile->target.word_size == 0) /* No process loaded the runtime. */
        profile->target = (struct gmon_target){sizeof(void *), G_BYTE_ORDER == G_BIG_ENDIAN};
    profile->run.recorded = true;
    if (findings->calls)
        record_mark_doubts(profile, findings->calls, findings->processes, notices);
    note_observed_files(word_sizes, &findings->observations->files);

    struct record_observed *observed =
        record_observed_new(profile, findings->observations, findings->processes, findings->rate);
    record_observed_add_samples(observed, findings->total_ns, findings->stolen_share);
    record_add_unsampled(profile, findings->processes, pauses, findings->total_ns);
    uint32_t program = choose_executable(profile);
    record_observed_add_waits(observed);
    record_observed_free(observed);

    struct gmon_profile *reordered =
        program == GMON_EXECUTABLE
            ? NULL
            : with_executable(profile, GMON_MODULE(profile, program), word_sizes);
    return reordered ? reordered : g_steal_pointer(&profile);
}
