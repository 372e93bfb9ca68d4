#include "analyzer/resolve/threads.h"

#include "gmon/base/row_index.h"

#include <inttypes.h>
#include <string.h>

/* The kernel keeps this many bytes of a thread's name. */
#define KERNEL_NAME_LENGTH 15

static const char *start_function(const struct resolved_profile *profile,
                                  const struct gmon_thread *thread)
{
    if (thread->is_main)
        return "main";
    if (thread->kind == ARCPROF_THREAD_IDLE)
        return "idle";
    return thread->start ? resolved_name_at(profile, thread->start_module, thread->start) : NULL;
}

/* A thread that nobody named has the name of its program, which is not worth showing. */
static bool has_own_name(const struct resolved_profile *profile, const struct gmon_thread *thread)
{
    const char *program = resolved_module_name(profile, thread->program);
    return thread->name[0] != '\0' && strncmp(thread->name, program, KERNEL_NAME_LENGTH) != 0;
}

static const char *describe_process(const struct resolved_profile *profile,
                                    const struct gmon_thread *thread)
{
    if (thread->kind != 0)
        return resolved_module_name(profile, thread->program);
    g_autoptr(GString) text = g_string_new(resolved_module_name(profile, thread->program));
    g_string_append(text, " (");
    if (thread->rank != 0)
        g_string_append_printf(text, "rank %" PRIu32 ", ", thread->rank - 1);
    if (thread->pid == 0)
        return resolved_keep_string(profile, "%sseveral pids)", text->str);
    return resolved_keep_string(profile, "%spid %" PRIu32 ")", text->str, thread->pid);
}

/* Such as `task "sensor"`, `interrupt uart_handler "IRQ5"`, `idle` or `main`. */
static const char *describe_firmware_thread(const struct resolved_profile *profile,
                                            const struct thread *thread)
{
    const struct gmon_thread *recorded = thread->recorded;
    if (recorded->is_main || recorded->kind == ARCPROF_THREAD_IDLE)
        return thread->function;
    g_autoptr(GString) text =
        g_string_new(recorded->kind == ARCPROF_THREAD_INTERRUPT ? "interrupt" : "task");
    if (thread->function)
        g_string_append_printf(text, " %s", thread->function);
    if (recorded->name[0] != '\0')
        g_string_append_printf(text, " \"%s\"", recorded->name);
    return resolved_keep_string(profile, "%s", text->str);
}

static const char *describe_thread(const struct resolved_profile *profile,
                                   const struct thread *thread)
{
    const struct gmon_thread *recorded = thread->recorded;
    if (recorded->kind != 0)
        return describe_firmware_thread(profile, thread);
    /* The recorder adds an entry of no threads for the CPU time that it cannot place. */
    bool is_remainder = recorded->threads == 0 && recorded->samples + recorded->wait_samples == 0;
    g_autoptr(GString) text = g_string_new(thread->function ? thread->function
                                           : is_remainder   ? "<no particular thread>"
                                                            : "thread");
    if (has_own_name(profile, recorded))
        g_string_append_printf(text, " \"%s\"", recorded->name);
    if (recorded->threads > 1)
        g_string_append_printf(text, " (%" PRIu64 " threads)", recorded->threads);
    if (recorded->rank != 0)
        g_string_append_printf(text, " in rank %" PRIu32, recorded->rank - 1);
    else if (profile->process_count > 1)
        g_string_append_printf(text, " in process %" PRIu32, thread->process + 1);
    return resolved_keep_string(profile, "%s", text->str);
}

static bool is_of_process(const void *threads, uint32_t index, const void *key)
{
    const struct gmon_thread *a = (const struct gmon_thread *)threads + index, *b = key;
    return a->program == b->program && a->process == b->process && a->pid == b->pid &&
           a->rank == b->rank;
}

static void number_processes(struct resolved_profile *profile)
{
    struct row_index first_threads = {0};
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        struct thread *thread = &profile->threads[i];
        const struct gmon_thread *key = thread->recorded;
        uint64_t hash =
            row_hash(row_hash(key->program, key->process), row_hash(key->pid, key->rank));
        uint32_t first = row_index_find_or_add(&first_threads, hash, is_of_process,
                                               profile->source->threads->data, key, i);
        thread->process = first == i ? profile->process_count++ : profile->threads[first].process;
        thread->process_name =
            first == i ? describe_process(profile, key) : profile->threads[first].process_name;
    }
    row_index_clear(&first_threads);
}

/* Viewers take threads of one label for one thread, so each of those gets its number too. That is
 * the number which --thread takes. */
static void make_labels_unique(struct resolved_profile *profile)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < profile->thread_count; i++)
        if (!g_hash_table_add(seen, (char *)profile->threads[i].label))
            g_hash_table_add(repeated, (char *)profile->threads[i].label);
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        struct thread *thread = &profile->threads[i];
        thread->unique_label =
            g_hash_table_contains(repeated, thread->label)
                ? resolved_keep_string(profile, "%s #%" PRIu32, thread->label, i + 1)
                : thread->label;
    }
}

static const char *describe_path(const struct resolved_profile *profile, uint32_t innermost)
{
    enum { MOST_NAMES = 256 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = innermost, count = 0; i != GMON_NONE && count < MOST_NAMES; count++) {
        const struct gmon_frame *frame = GMON_FRAME(profile->source, i);
        const char *name = resolved_name_at(profile, frame->module, frame->address);
        g_string_prepend(text, count > 0 ? " > " : "");
        g_string_prepend(text, name ? name : "...");
        i = frame->parent;
    }
    return resolved_keep_string(profile, "%s", text->str);
}

static void find_deepest_paths(struct resolved_profile *profile)
{
    g_autofree uint64_t *paths = g_new(uint64_t, profile->source->frames->len);
    for (guint i = 0; i < profile->source->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(profile->source, i);
        struct thread *thread = &profile->threads[frame->thread];
        paths[i] = gmon_extend_path(frame->parent == GMON_NONE ? 0 : paths[frame->parent], frame);
        if (paths[i] == thread->recorded->deepest.path && !thread->deepest_path)
            thread->deepest_path = describe_path(profile, i);
    }
}

static void add_up_times(struct resolved_profile *profile)
{
    for (guint i = 0; i < profile->source->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(profile->source, i);
        struct thread *thread = &profile->threads[frame->thread];
        double *total = !gmon_frame_is_wait(frame)                ? &thread->running
                        : frame->address == ARCPROF_MARK_WAIT_CPU ? &thread->ready
                                                                  : &thread->blocked;
        *total += (double)frame->weight / thread->recorded->rate;
    }
}

void resolve_threads(struct resolved_profile *profile)
{
    profile->thread_count = profile->source->threads->len;
    profile->threads = g_new0(struct thread, profile->thread_count);
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        profile->threads[i].recorded = GMON_THREAD(profile->source, i);
        profile->threads[i].function = start_function(profile, profile->threads[i].recorded);
    }
    number_processes(profile);
    add_up_times(profile);
    for (uint32_t i = 0; i < profile->thread_count; i++)
        profile->threads[i].label = describe_thread(profile, &profile->threads[i]);
    make_labels_unique(profile);
    if (gmon_profile_is_firmware(profile->source))
        find_deepest_paths(profile);
}
