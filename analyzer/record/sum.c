#include "analyzer/record/sum.h"

#include "gmon/combine/merge.h"
#include "gmon/read/read.h"

#define NS_PER_SECOND 1e9

static const struct gmon_merge_options merge_options = {.processes_apart = true,
                                                        .any_program = true};

struct gathering {
    struct gmon_merge *merge;
    GHashTable *word_sizes; /* by a program's path, since a command may run programs of both */
    unsigned added;
};

/* False if the file has data that is not in the sum. */
static bool add_part(struct gathering *gathering, const char *path, GPtrArray *notices)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    g_autoptr(GError) error = NULL;
    if (gmon_read_file(profile, path, &(struct gmon_read_options){0}, NULL, &error) &&
        gmon_merge_add(gathering->merge, profile, 1, path, &error)) {
        char *program = g_steal_pointer(&GMON_MODULE(profile, GMON_EXECUTABLE)->path);
        if (program)
            g_hash_table_insert(gathering->word_sizes, program,
                                GUINT_TO_POINTER(profile->target.word_size));
        gathering->added++;
        return true;
    }
    /* A process that was killed while it set its file up had recorded nothing. */
    if (error->code == GMON_ERROR_FORMAT && g_str_has_suffix(path, RECORD_LIVE_SUFFIX))
        return true;
    gmon_notice(notices, "%s", error->message);
    return false;
}

static uint32_t most_wanted_program(const struct gmon_profile *sum)
{
    struct claim {
        bool counts_calls;
        uint64_t cpu_ns;
    };
    g_autofree struct claim *claims = g_new0(struct claim, sum->modules->len);
    for (guint i = 0; i < sum->arcs->len; i++) {
        uint32_t thread = GMON_ARC(sum, i)->thread;
        if (thread != GMON_NONE && GMON_THREAD(sum, thread)->program < sum->modules->len)
            claims[GMON_THREAD(sum, thread)->program].counts_calls = true;
    }
    for (guint i = 0; i < sum->threads->len; i++)
        if (GMON_THREAD(sum, i)->program < sum->modules->len)
            claims[GMON_THREAD(sum, i)->program].cpu_ns += GMON_THREAD(sum, i)->cpu_ns;

    uint32_t best = GMON_EXECUTABLE;
    for (uint32_t i = 1; i < sum->modules->len; i++)
        if (claims[i].counts_calls != claims[best].counts_calls
                ? claims[i].counts_calls
                : claims[i].cpu_ns > claims[best].cpu_ns)
            best = i;
    return best;
}

/* The executable of a sum is that of the first profile added, so an empty one goes first. */
static struct gmon_profile *with_executable(const struct gmon_profile *sum,
                                            const struct gmon_module *program,
                                            GHashTable *word_sizes)
{
    g_autoptr(GmonProfile) empty = gmon_profile_new();
    empty->target = sum->target;
    void *word_size = program->path ? g_hash_table_lookup(word_sizes, program->path) : NULL;
    if (word_size)
        empty->target.word_size = (uint8_t)GPOINTER_TO_UINT(word_size);
    *GMON_MODULE(empty, GMON_EXECUTABLE) = (struct gmon_module){
        .path = g_strdup(program->path), .build_id = g_strdup(program->build_id)};
    struct gmon_merge *merge = gmon_merge_new(merge_options);
    bool added = gmon_merge_add(merge, empty, 1, "the program", NULL) &&
                 gmon_merge_add(merge, sum, 1, "the sum", NULL);
    g_autoptr(GmonProfile) reordered = gmon_merge_finish(merge, NULL);
    return added ? g_steal_pointer(&reordered) : NULL;
}

/* A program's start, its end and its last fraction of a tick escape its samples. Over thousands of
 * short programs that adds up. A larger gap is a pause that the program asked for. */
static void add_unsampled_time(struct gmon_profile *sum, uint64_t cpu_ns, unsigned programs)
{
    const double most_per_program = 0.02;
    const double least_worth_a_row = 0.05;
    double unsampled = (double)cpu_ns / NS_PER_SECOND;
    for (guint i = 0; i < sum->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(sum, i);
        unsampled -= (double)frame->weight / GMON_THREAD(sum, frame->thread)->rate;
    }
    unsampled = MIN(unsampled, most_per_program * programs);
    if (unsampled < least_worth_a_row || sum->threads->len == 0)
        return;

    for (guint i = 0; i < sum->threads->len; i++)
        cpu_ns -= MIN(cpu_ns, GMON_THREAD(sum, i)->cpu_ns);
    struct gmon_thread rest = {.rate = GMON_THREAD(sum, 0)->rate,
                               .cpu_ns = MIN(cpu_ns, (uint64_t)(unsampled * NS_PER_SECOND))};
    struct gmon_frame frame = {.address = ARCPROF_MARK_UNSAMPLED,
                               .weight = (uint64_t)(unsampled * rest.rate),
                               .module = GMON_MODULE_MARK,
                               .parent = GMON_NONE,
                               .thread = sum->threads->len};
    g_array_append_val(sum->threads, rest);
    g_array_append_val(sum->frames, frame);
}

struct gmon_profile *record_sum(struct record_folder *folder, uint64_t cpu_ns, GPtrArray *notices)
{
    g_autoptr(GPtrArray) paths = record_folder_list(folder);
    g_autoptr(GHashTable) word_sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct gathering gathering = {gmon_merge_new(merge_options), word_sizes, 0};
    for (guint i = 0; i < paths->len; i++)
        folder->keep |= !add_part(&gathering, paths->pdata[i], notices);
    g_autoptr(GmonProfile) sum = gmon_merge_finish(gathering.merge, notices);
    if (gathering.added == 0)
        return NULL;
    uint32_t program = most_wanted_program(sum);
    add_unsampled_time(sum, cpu_ns, gathering.added);
    struct gmon_profile *reordered =
        program == GMON_EXECUTABLE ? NULL
                                   : with_executable(sum, GMON_MODULE(sum, program), word_sizes);
    return reordered ? reordered : g_steal_pointer(&sum);
}
