#include "gmon/model/profile.h"

#include "gmon/base/compare.h"

static void clear_module(void *element)
{
    struct gmon_module *module = element;
    g_free(module->path);
    g_free(module->build_id);
}

static void clear_histogram(void *element)
{
    g_array_unref(((struct gmon_histogram *)element)->bins);
}

static void clear_timing(void *element)
{
    g_array_unref(((struct gmon_timing *)element)->bins);
}

struct gmon_profile *gmon_profile_new(void)
{
    struct gmon_profile *profile = g_new0(struct gmon_profile, 1);
    profile->modules = g_array_new(false, true, sizeof(struct gmon_module));
    g_array_set_clear_func(profile->modules, clear_module);
    g_array_set_size(profile->modules, 1);
    profile->threads = g_array_new(false, false, sizeof(struct gmon_thread));
    profile->arcs = g_array_new(false, false, sizeof(struct gmon_arc));
    profile->frames = g_array_new(false, false, sizeof(struct gmon_frame));
    profile->histograms = g_array_new(false, false, sizeof(struct gmon_histogram));
    g_array_set_clear_func(profile->histograms, clear_histogram);
    profile->basic_blocks = g_array_new(false, false, sizeof(struct gmon_basic_block));
    profile->thread_ids = g_array_new(false, false, sizeof(struct gmon_thread_id));
    profile->timings = g_array_new(false, false, sizeof(struct gmon_timing));
    g_array_set_clear_func(profile->timings, clear_timing);
    gmon_names_init(&profile->names);
    return profile;
}

void gmon_profile_free(struct gmon_profile *profile)
{
    if (!profile)
        return;
    g_array_unref(profile->modules);
    g_array_unref(profile->threads);
    g_array_unref(profile->arcs);
    g_array_unref(profile->frames);
    g_array_unref(profile->histograms);
    g_array_unref(profile->basic_blocks);
    g_array_unref(profile->thread_ids);
    g_array_unref(profile->timings);
    gmon_names_clear(&profile->names);
    g_free(profile);
}

void gmon_profile_reset(struct gmon_profile *profile)
{
    GArray *arrays[] = {profile->modules,    profile->threads,    profile->arcs,
                        profile->frames,     profile->histograms, profile->basic_blocks,
                        profile->thread_ids, profile->timings};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_set_size(arrays[i], 0);
    g_array_set_size(profile->modules, 1);
    gmon_names_reset(&profile->names);
    profile->target = (struct gmon_target){0};
    profile->source = (struct gmon_source){0};
    profile->run = (struct gmon_run){0};
    profile->partial = false;
}

int gmon_thread_ids_compare(const void *left, const void *right)
{
    const struct gmon_thread_id *a = left, *b = right;
    return COMPARE(a->id, b->id);
}

const struct gmon_thread_id *gmon_profile_thread_id(const struct gmon_profile *profile, uint32_t id)
{
    const GArray *ids = profile->thread_ids;
    struct gmon_thread_id key = {.id = id};
    return ids->len ? bsearch(&key, ids->data, ids->len, sizeof key, gmon_thread_ids_compare)
                    : NULL;
}

char *gmon_build_id_text(const uint8_t *bytes, size_t size)
{
    char *text = size ? g_malloc0(2 * size + 1) : NULL;
    for (size_t i = 0; i < 2 * size; i++)
        text[i] = "0123456789abcdef"[i % 2 ? bytes[i / 2] & 15 : bytes[i / 2] >> 4];
    return text;
}

bool gmon_profile_has_names(const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->modules->len; i++)
        if (GMON_MODULE(profile, i)->names != 0)
            return true;
    return false;
}

void gmon_profile_drop_names(struct gmon_profile *profile, uint32_t module)
{
    gmon_names_remove_module(&profile->names, module);
    GMON_MODULE(profile, module)->names = 0;
}

uint32_t gmon_profile_highest_rate(const struct gmon_profile *profile, uint32_t otherwise)
{
    uint32_t rate = 0;
    for (guint i = 0; i < profile->histograms->len; i++)
        rate = MAX(rate, GMON_HISTOGRAM(profile, i)->rate);
    for (guint i = 0; i < profile->threads->len; i++)
        rate = MAX(rate, GMON_THREAD(profile, i)->rate);
    return rate ? rate : otherwise;
}

bool gmon_profile_is_firmware(const struct gmon_profile *profile)
{
    return profile->run.recorded &&
           (profile->threads->len == 0 || GMON_THREAD(profile, 0)->kind != 0);
}

bool gmon_counts_keep_step(uint64_t a, uint64_t b)
{
    /* Lower counts and higher multiples would match by chance too often. */
    enum { LEAST_COUNT = 100, HIGHEST_MULTIPLE = 20 };
    uint64_t low = MIN(a, b), high = MAX(a, b);
    if (low < LEAST_COUNT)
        return false;
    uint64_t rest = high % low, multiple = high / low + (rest > low / 2);
    return multiple <= HIGHEST_MULTIPLE && MIN(rest, low - rest) <= multiple + 1;
}

uint64_t *gmon_run_total(struct gmon_run *run, size_t index)
{
    uint64_t *totals[] = {&run->elapsed_ns,   &run->watched_ns,   &run->paused_ns,
                          &run->lost_calls,   &run->lost_samples, &run->delayed_samples,
                          &run->bin_variance, &run->output_ns,    &run->output_characters};
    _Static_assert(G_N_ELEMENTS(totals) == GMON_RUN_TOTALS, "every total is listed");
    return totals[index];
}

void gmon_run_add(struct gmon_run *sum, const struct gmon_run *run)
{
    struct gmon_run addend = *run;
    for (size_t i = 0; i < GMON_RUN_TOTALS; i++)
        *gmon_run_total(sum, i) =
            gmon_saturating_add(*gmon_run_total(sum, i), *gmon_run_total(&addend, i));
    sum->buffer_needed = MAX(sum->buffer_needed, run->buffer_needed);
    sum->stack_bytes = MAX(sum->stack_bytes, run->stack_bytes);
    if (sum->start_ns == 0 || (run->start_ns != 0 && run->start_ns < sum->start_ns))
        sum->start_ns = run->start_ns;
    sum->sampling |= run->sampling;
    sum->recorded |= run->recorded;
    sum->unfinished |= run->unfinished;
    sum->timer_fallback |= run->timer_fallback;
    sum->spilled |= run->spilled;
    sum->drained |= run->drained;
    sum->events_refused |= run->events_refused;
}

void gmon_profile_rebase(struct gmon_profile *profile, uint64_t offset)
{
    for (guint i = 0; i < profile->arcs->len; i++) {
        struct gmon_arc *arc = GMON_ARC(profile, i);
        arc->caller += arc->caller_module == GMON_EXECUTABLE ? offset : 0;
        arc->callee += arc->callee_module == GMON_EXECUTABLE ? offset : 0;
    }
    for (guint i = 0; i < profile->histograms->len; i++) {
        GMON_HISTOGRAM(profile, i)->low += offset;
        GMON_HISTOGRAM(profile, i)->high += offset;
    }
    for (guint i = 0; i < profile->basic_blocks->len; i++)
        GMON_BASIC_BLOCK(profile, i)->address += offset;
}
