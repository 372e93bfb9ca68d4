#include "gmon/combine/interval.h"

#include "gmon/combine/counters.h"

#include <inttypes.h>

/* Firmware with a full table moves some samples to other addresses, and the Linux runtime takes
 * back those that kept step with the tick. If more than this part of the samples are gone from
 * where they were, the profile was reset instead. */
#define MOST_MOVED 0.25

struct gmon_interval {
    struct gmon_counters last;
    uint64_t start_ns;
};

/* The readings may be files of different forms, so a thread is known by what it is and not by the
 * id of its block. One that has a number may be renamed while it runs. The caller frees the result.
 */
static uint64_t *make_thread_keys(const struct gmon_profile *profile)
{
    uint64_t *keys = g_new(uint64_t, profile->threads->len);
    for (guint i = 0; i < profile->threads->len; i++) {
        const struct gmon_thread *thread = GMON_THREAD(profile, i);
        keys[i] = row_hash(row_hash(row_hash(thread->pid, thread->process), thread->start),
                           row_hash(thread->number ? thread->number : g_str_hash(thread->name),
                                    2U * thread->kind + thread->is_main));
    }
    return keys;
}

static enum gmon_growth compare(const struct gmon_counters *earlier,
                                const struct gmon_counters *later, bool is_firmware,
                                GPtrArray *notices)
{
    uint64_t samples_before = earlier->sums[GMON_COUNTER_SAMPLES];
    uint64_t samples_now = later->sums[GMON_COUNTER_SAMPLES];
    uint64_t moved = gmon_counters_decrease(earlier, later, GMON_COUNTER_SAMPLES);
    if (gmon_counters_decrease(earlier, later, GMON_COUNTER_CALLS) > 0 ||
        samples_now < samples_before || (double)moved > MOST_MOVED * (double)samples_before)
        return GMON_NEW_RUN;
    if (moved > 0)
        gmon_notice(notices,
                    "%" PRIu64 " older samples moved to other addresses, so they count again in "
                    "this interval%s",
                    moved, is_firmware ? "; enlarge the buffer" : "");
    return later->sums[GMON_COUNTER_CALLS] > earlier->sums[GMON_COUNTER_CALLS] ||
                   samples_now > samples_before
               ? GMON_GREW
               : GMON_UNCHANGED;
}

struct gmon_interval *gmon_interval_new(void)
{
    return g_new0(struct gmon_interval, 1);
}

void gmon_interval_free(struct gmon_interval *interval)
{
    gmon_counters_clear(&interval->last);
    g_free(interval);
}

enum gmon_growth gmon_interval_take(struct gmon_interval *interval, struct gmon_profile *profile,
                                    GPtrArray *notices)
{
    g_autofree uint64_t *thread_keys = make_thread_keys(profile);
    struct gmon_counters now = gmon_counters_read(profile, thread_keys);
    enum gmon_growth growth = GMON_NEW_RUN;
    if (interval->last.all && interval->start_ns == profile->run.start_ns)
        growth = compare(&interval->last, &now, gmon_profile_is_firmware(profile), notices);
    if (growth != GMON_NEW_RUN)
        gmon_counters_subtract(profile, thread_keys, &interval->last);
    gmon_counters_clear(&interval->last);
    *interval = (struct gmon_interval){now, profile->run.start_ns};
    return growth;
}
