#include "analyzer/resolve/sampling_bias.h"

#include <math.h>

/* An interrupt that was masked is taken just after the instruction that unmasks it. So a sample
 * that lies there stands for time that was spent earlier, in a critical section. */
static void find_delays(const struct resolved_profile *profile, struct sampling_bias *bias)
{
    const struct profile_tables *tables = &profile->tables;
    const struct module *executable = resolved_module(profile, GMON_EXECUTABLE);
    if (executable->origin != MODULE_FROM_BINARY) {
        bias->delayed = profile->source->run.delayed_samples;
        return;
    }
    g_autofree double *by_function = g_new0(double, tables->function_count);
    double total = 0;
    for (uint32_t i = 0; i < tables->sample_count; i++) {
        const struct sample *sample = &tables->samples[i];
        if (tables->functions[sample->function].kind == FUNCTION_MARK ||
            !module_unmasks_before(executable, sample->address, sample->end))
            continue;
        total += sample->value;
        by_function[sample->function] += sample->value;
        if (bias->most_delayed == GMON_NONE ||
            by_function[sample->function] > by_function[bias->most_delayed])
            bias->most_delayed = sample->function;
    }
    bias->delayed = (uint64_t)llround(MIN(total, 0x1p62));
}

/* What tells a loop outside the sampling interrupt from that interrupt's own code. */
struct activity {
    uint64_t calls;
    bool sampled, callee_sampled;
};

static struct activity *find_activities(const struct profile_tables *tables)
{
    struct activity *all = g_new0(struct activity, tables->function_count);
    for (uint32_t i = 0; i < tables->sample_count; i++)
        all[tables->samples[i].function].sampled = true;
    for (uint32_t i = 0; i < tables->call_count; i++) {
        const struct call *call = &tables->calls[i];
        all[call->callee].calls = gmon_saturating_add(all[call->callee].calls, call->count);
        if (call->caller != GMON_NONE)
            all[call->caller].callee_sampled |= all[call->callee].sampled;
    }
    return all;
}

/* Returns a function that a loop calls in step with the samples, or GMON_NONE. The sampling
 * interrupt's own calls keep step too, but they are no sign that it drives other work. Their caller
 * is either called each time, or is an entry that is neither called nor sampled. */
static uint32_t find_call_in_step(const struct resolved_profile *profile)
{
    const struct profile_tables *tables = &profile->tables;
    uint64_t samples = (uint64_t)llround(MIN(profile->survey.total, 0x1p62));
    g_autofree struct activity *activities = find_activities(tables);
    uint32_t found = GMON_NONE;
    for (uint32_t i = 0; i < tables->call_count; i++) {
        const struct call *call = &tables->calls[i];
        if (call->caller == GMON_NONE || !gmon_counts_keep_step(samples, call->count) ||
            tables->functions[call->caller].kind == FUNCTION_UNKNOWN)
            continue;
        const struct activity *caller = &activities[call->caller];
        bool is_loop = caller->calls < MIN(call->count, samples) / 2 &&
                       (caller->calls > 0 || caller->sampled || caller->callee_sampled);
        /* One that was never sampled is preferred, since it shows the harm most clearly. */
        if (is_loop && (found == GMON_NONE || !activities[call->callee].sampled))
            found = call->callee;
    }
    return found;
}

struct sampling_bias find_sampling_bias(const struct resolved_profile *profile)
{
    struct sampling_bias bias = {.most_delayed = GMON_NONE, .called_in_step = GMON_NONE};
    if (!gmon_profile_is_firmware(profile->source))
        return bias;
    find_delays(profile, &bias);
    if (!(profile->source->run.sampling & ARCPROF_RUN_DITHERED))
        bias.called_in_step = find_call_in_step(profile);
    return bias;
}
