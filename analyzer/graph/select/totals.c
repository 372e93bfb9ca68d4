#include "analyzer/graph/select/totals.h"

#include "gmon/base/compare.h"

struct sampled {
    double running, blocked;
};

/* Returns a new array of the sampled values in `tables` for each thread, and last those of the
 * bins. The wait for a CPU comes from the kernel's account, and not from samples. */
static struct sampled *sampled_by_thread(const struct resolved_profile *profile,
                                         const struct profile_tables *tables)
{
    struct sampled *values = g_new0(struct sampled, (size_t)profile->thread_count + 1);
    for (uint32_t i = 0; i < tables->sample_count; i++) {
        const struct sample *sample = &tables->samples[i];
        struct sampled *sampled = &values[MIN(sample->thread, profile->thread_count)];
        if (!arcprof_mark_is_unsampled(sample->mark) && sample->wait != ARCPROF_MARK_WAIT_CPU)
            *(sample->wait ? &sampled->blocked : &sampled->running) += sample->value;
    }
    return values;
}

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

/* A profile counts hits only by thread, so a part of a thread's samples gets its share of them. */
static void add_hits(struct totals *totals, const struct resolved_profile *profile,
                     const struct profile_tables *selected)
{
    uint32_t count = profile->thread_count;
    g_autofree struct sampled *kept = sampled_by_thread(profile, selected);
    g_autofree struct sampled *all = sampled_by_thread(profile, &profile->tables);
    totals->thread_hits = g_new(struct hits, count);
    totals->hits.all =
        (double)profile->survey.bin_hits * share(kept[count].running, all[count].running);
    totals->sampled_value = kept[count].running;
    for (uint32_t i = 0; i < count; i++) {
        const struct gmon_thread *thread = profile->threads[i].recorded;
        double part = share(kept[i].running, all[i].running);
        struct hits hits = {(double)thread->samples * part,
                            (double)MIN(thread->in_step_samples, thread->samples) * part,
                            (double)MIN(thread->busy_start_samples, thread->samples) * part, 0};
        hits.all += (double)thread->wait_samples * share(kept[i].blocked, all[i].blocked);
        totals->thread_hits[i] = hits;
        totals->hits.all += hits.all;
        totals->hits.in_step += hits.in_step;
        totals->hits.busy_start += hits.busy_start;
        totals->sampled_value += kept[i].running + kept[i].blocked;
    }
    totals->hits.delayed =
        totals->hits.all * share((double)profile->bias.delayed, profile->survey.total);
    if (profile->bias.called_in_step != GMON_NONE)
        totals->hits.in_step = totals->hits.all;
}

static void add_threads(struct totals *totals, const struct resolved_profile *profile,
                        const struct scope *scope)
{
    g_autofree bool *has_process = g_new0(bool, profile->process_count);
    totals->has_thread = g_new0(bool, profile->thread_count);
    if (scope_has_thread(scope, GMON_NONE))
        totals->run_hits = (double)profile->survey.bin_hits;
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        const struct thread *thread = &profile->threads[i];
        if (!scope_has_thread(scope, i))
            continue;
        totals->has_thread[i] = true;
        totals->thread_count = gmon_saturating_add(totals->thread_count, thread->recorded->threads);
        totals->cpu_seconds += (double)thread->recorded->cpu_ns / 1e9;
        totals->run_hits += (double)thread->recorded->samples;
        totals->process_count += !has_process[thread->process];
        has_process[thread->process] = true;
    }
}

static int larger_first(const void *left, const void *right)
{
    const struct unsampled_time *a = left, *b = right;
    return COMPARE(b->value, a->value);
}

static void add_marked_time(struct totals *totals, const struct resolved_profile *profile,
                            const struct scope *scope)
{
    size_t programs = (size_t)profile->module_count + 1;
    g_autofree double *unsampled = g_new0(double, programs *ARCPROF_MARK_LIMIT);
    for (uint32_t i = 0; i < profile->tables.sample_count; i++) {
        const struct sample *sample = &profile->tables.samples[i];
        if (!scope_has_thread(scope, sample->thread))
            continue;
        *(sample->wait ? &totals->wait_value : &totals->run_value) += sample->value;
        totals->cut_value += sample->mark == ARCPROF_MARK_CUT ? sample->value : 0;
        if (sample->wait) {
            totals->wait_values[sample->wait] += sample->value;
        } else if (sample->mark == ARCPROF_MARK_PROFILER) {
            totals->profiler_value += sample->value;
        } else if (arcprof_mark_is_unsampled(sample->mark)) {
            size_t program = MIN(profile->threads[sample->thread].recorded->program, programs - 1);
            unsampled[program * ARCPROF_MARK_LIMIT + sample->mark] += sample->value;
            totals->unsampled_value += sample->value;
        }
    }
    totals->unsampled = g_array_new(false, false, sizeof(struct unsampled_time));
    for (size_t i = 0; i < programs * ARCPROF_MARK_LIMIT; i++) {
        struct unsampled_time time = {(uint32_t)(i / ARCPROF_MARK_LIMIT), i % ARCPROF_MARK_LIMIT,
                                      unsampled[i]};
        if (time.value > 0)
            g_array_append_val(totals->unsampled, time);
    }
    g_array_sort(totals->unsampled, larger_first);
}

struct totals totals_new(const struct resolved_profile *profile, const struct scope *scope,
                         const struct profile_tables *selected)
{
    struct totals totals = {0};
    add_threads(&totals, profile, scope);
    add_marked_time(&totals, profile, scope);
    add_hits(&totals, profile, selected);
    for (uint32_t i = 0; i < selected->sample_count; i++)
        totals.value += selected->samples[i].value;
    return totals;
}

void totals_clear(struct totals *totals)
{
    g_clear_pointer(&totals->unsampled, g_array_unref);
    g_clear_pointer(&totals->thread_hits, g_free);
    g_clear_pointer(&totals->has_thread, g_free);
}
