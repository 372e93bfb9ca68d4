#include "gmon/combine/subtract.h"

#include "gmon/model/frame_index.h"
#include "gmon/model/order.h"

/* Takes from `*count` as much of `*debt` as it can. */
static void pay(uint64_t *count, uint64_t *debt)
{
    uint64_t paid = MIN(*count, *debt);
    *count -= paid;
    *debt -= paid;
}

static void reduce(uint64_t *count, uint64_t amount)
{
    pay(count, &amount);
}

/* The rows of the earlier profile, in the numbers of the later one. */
struct renumbering {
    uint32_t *modules, *threads;
    uint32_t module_count;
};

static uint32_t find_module(const struct gmon_profile *profile, const struct gmon_module *wanted)
{
    for (guint i = 0; i < profile->modules->len; i++) {
        const struct gmon_module *module = GMON_MODULE(profile, i);
        if (g_strcmp0(module->build_id, wanted->build_id) == 0 &&
            (wanted->build_id || g_strcmp0(module->path, wanted->path) == 0))
            return i;
    }
    return GMON_MODULE_UNKNOWN;
}

/* A thread without a block was added after the reading, and is then the last in both. */
static struct renumbering renumber(const struct gmon_profile *later,
                                   const struct gmon_profile *earlier)
{
    struct renumbering numbers = {g_new(uint32_t, earlier->modules->len),
                                  g_new(uint32_t, earlier->threads->len + 1),
                                  earlier->modules->len};
    for (guint i = 0; i < earlier->modules->len; i++)
        numbers.modules[i] = find_module(later, GMON_MODULE(earlier, i));
    for (guint i = 0; i < earlier->threads->len; i++)
        numbers.threads[i] = later->threads->len - 1;
    for (guint i = 0; i < earlier->thread_ids->len; i++) {
        struct gmon_thread_id id = g_array_index(earlier->thread_ids, struct gmon_thread_id, i);
        const struct gmon_thread_id *now = gmon_profile_thread_id(later, id.id);
        numbers.threads[id.thread] = now ? now->thread : GMON_NONE;
    }
    return numbers;
}

static uint32_t later_module(const struct renumbering *numbers, uint32_t module)
{
    return module < numbers->module_count ? numbers->modules[module] : module;
}

static void subtract_threads(struct gmon_profile *later, const struct gmon_profile *earlier,
                             const struct renumbering *numbers)
{
    for (guint i = 0; i < earlier->threads->len; i++) {
        if (numbers->threads[i] == GMON_NONE)
            continue;
        struct gmon_thread *thread = GMON_THREAD(later, numbers->threads[i]);
        const struct gmon_thread *old = GMON_THREAD(earlier, i);
        reduce(&thread->cpu_ns, old->cpu_ns);
        reduce(&thread->samples, old->samples);
        reduce(&thread->in_step_samples, old->in_step_samples);
        reduce(&thread->busy_start_samples, old->busy_start_samples);
    }
}

/* A profile may hold one stack several times. So the earlier weights are added up by stack, in a
 * profile of debts, and each later frame then pays what it can. */
static void subtract_frames(struct gmon_profile *later, const struct gmon_profile *earlier,
                            const struct renumbering *numbers)
{
    g_autoptr(GmonProfile) debts = gmon_profile_new();
    struct row_index index = {0};
    g_autofree uint32_t *rows = g_new(uint32_t, MAX(earlier->frames->len, later->frames->len) + 1);
    for (guint i = 0; i < earlier->frames->len; i++) {
        const struct gmon_frame *old = GMON_FRAME(earlier, i);
        struct gmon_frame frame = {old->address, 0, later_module(numbers, old->module),
                                   old->parent == GMON_NONE ? GMON_NONE : rows[old->parent],
                                   numbers->threads[old->thread]};
        rows[i] = gmon_frame_find_or_add(debts, &index, &frame);
        GMON_FRAME(debts, rows[i])->weight += old->weight;
    }
    for (guint i = 0; i < later->frames->len; i++) {
        struct gmon_frame frame = *GMON_FRAME(later, i);
        frame.weight = 0;
        frame.parent = frame.parent == GMON_NONE ? GMON_NONE : rows[frame.parent];
        rows[i] = gmon_frame_find_or_add(debts, &index, &frame);
        pay(&GMON_FRAME(later, i)->weight, &GMON_FRAME(debts, rows[i])->weight);
    }
    row_index_clear(&index);
}

static bool is_same_arc(const void *arcs, uint32_t row, const void *key)
{
    const struct gmon_arc *a = &g_array_index((const GArray *)arcs, struct gmon_arc, row), *b = key;
    return a->thread == b->thread && gmon_compare_arc_ends(a, b) == 0;
}

static uint64_t *debt_of(GArray *debts, struct row_index *index, struct gmon_arc arc)
{
    arc.count = 0;
    uint32_t row =
        row_index_find_or_add(index, row_hash(row_hash(arc.caller, arc.callee), arc.thread),
                              is_same_arc, debts, &arc, debts->len);
    if (row == debts->len)
        g_array_append_val(debts, arc);
    return &g_array_index(debts, struct gmon_arc, row).count;
}

static void drop_empty_arcs(struct gmon_profile *profile)
{
    guint kept = 0;
    for (guint i = 0; i < profile->arcs->len; i++)
        if (GMON_ARC(profile, i)->count > 0)
            *GMON_ARC(profile, kept++) = *GMON_ARC(profile, i);
    g_array_set_size(profile->arcs, kept);
}

static void subtract_arcs(struct gmon_profile *later, const struct gmon_profile *earlier,
                          const struct renumbering *numbers)
{
    g_autoptr(GArray) debts = g_array_new(false, false, sizeof(struct gmon_arc));
    struct row_index index = {0};
    for (guint i = 0; i < earlier->arcs->len; i++) {
        struct gmon_arc arc = *GMON_ARC(earlier, i);
        arc.caller_module = later_module(numbers, arc.caller_module);
        arc.callee_module = later_module(numbers, arc.callee_module);
        arc.thread = arc.thread == GMON_NONE ? GMON_NONE : numbers->threads[arc.thread];
        *debt_of(debts, &index, arc) += arc.count;
    }
    for (guint i = 0; i < later->arcs->len; i++)
        pay(&GMON_ARC(later, i)->count, debt_of(debts, &index, *GMON_ARC(later, i)));
    row_index_clear(&index);
    drop_empty_arcs(later);
}

void gmon_subtract(struct gmon_profile *later, const struct gmon_profile *earlier)
{
    struct renumbering numbers = renumber(later, earlier);
    subtract_threads(later, earlier, &numbers);
    subtract_frames(later, earlier, &numbers);
    subtract_arcs(later, earlier, &numbers);
    reduce(&later->run.lost_calls, earlier->run.lost_calls);
    reduce(&later->run.lost_samples, earlier->run.lost_samples);
    reduce(&later->run.paused_ns, earlier->run.paused_ns);
    g_free(numbers.modules);
    g_free(numbers.threads);
}

void gmon_clear_threads(struct gmon_profile *profile, const bool *cleared)
{
    for (guint i = 0; i < profile->threads->len; i++) {
        struct gmon_thread *thread = GMON_THREAD(profile, i);
        if (cleared[i])
            thread->cpu_ns = thread->samples = thread->in_step_samples =
                thread->busy_start_samples = 0;
    }
    for (guint i = 0; i < profile->frames->len; i++)
        if (cleared[GMON_FRAME(profile, i)->thread])
            GMON_FRAME(profile, i)->weight = 0;
    for (guint i = 0; i < profile->arcs->len; i++)
        if (GMON_ARC(profile, i)->thread != GMON_NONE && cleared[GMON_ARC(profile, i)->thread])
            GMON_ARC(profile, i)->count = 0;
    drop_empty_arcs(profile);
}

static void drop_idle_frames(struct gmon_profile *profile)
{
    guint count = profile->frames->len, kept = 0;
    g_autofree bool *is_needed = g_new0(bool, (size_t)count + 1);
    for (guint i = 0; i < count; i++)
        is_needed[i] = GMON_FRAME(profile, i)->weight > 0;
    gmon_mark_callers(profile, is_needed);
    g_autofree uint32_t *moved_to = g_new0(uint32_t, (size_t)count + 1);
    for (guint i = 0; i < count; i++) {
        struct gmon_frame frame = *GMON_FRAME(profile, i);
        if (!is_needed[i])
            continue;
        frame.parent = frame.parent == GMON_NONE ? GMON_NONE : moved_to[frame.parent];
        *GMON_FRAME(profile, moved_to[i] = kept++) = frame;
    }
    g_array_set_size(profile->frames, kept);
}

void gmon_drop_idle(struct gmon_profile *profile)
{
    drop_idle_frames(profile);
    guint count = profile->threads->len, kept = 0;
    g_autofree bool *is_used = g_new0(bool, (size_t)count + 1);
    for (guint i = 0; i < profile->frames->len; i++)
        is_used[GMON_FRAME(profile, i)->thread] = true;
    for (guint i = 0; i < profile->arcs->len; i++)
        is_used[MIN(GMON_ARC(profile, i)->thread, count)] = true;
    g_autofree uint32_t *moved_to = g_new0(uint32_t, (size_t)count + 1);
    for (guint i = 0; i < count; i++)
        if (is_used[i] || GMON_THREAD(profile, i)->cpu_ns > 0)
            *GMON_THREAD(profile, moved_to[i] = kept++) = *GMON_THREAD(profile, i);
    g_array_set_size(profile->threads, MIN(MAX(kept, 1), count));
    g_array_set_size(profile->thread_ids, 0);
    for (guint i = 0; i < profile->frames->len; i++)
        GMON_FRAME(profile, i)->thread = moved_to[GMON_FRAME(profile, i)->thread];
    for (guint i = 0; i < profile->arcs->len; i++)
        if (GMON_ARC(profile, i)->thread != GMON_NONE)
            GMON_ARC(profile, i)->thread = moved_to[GMON_ARC(profile, i)->thread];
}
